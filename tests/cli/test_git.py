"""Cairn as the merge driver and diff viewer of real git."""

import json
import os
import shutil
import subprocess
import unittest

from harness import CAIRN, ENVIRONMENT, CommandTest

TYPES = "struct Position(x: f32, y: f32)\nstruct Health(points: i32)\n"


def fleet(*ships, x=1, y=2):
    listed = "".join(f"  {name} {{}}\n" for name in ships)
    return f"fleet {{\n  OrderedChildren\n{listed}}}\nflagship {{ Position: {{{x}, {y}}} }}\n"


def notes(top="", middle="", bottom=""):
    """A script by hand, with three places that are far enough apart for git."""
    spacing = "// A comment that must stay.\n" * 4
    return spacing.join(("", top + "\n", middle + "\n", bottom + "\n"))


class GitTest(CommandTest):
    def setUp(self):
        super().setUp()
        self.environment = {
            **ENVIRONMENT,
            "PATH": os.environ["PATH"],
            "GIT_CONFIG_GLOBAL": os.devnull,
            "GIT_CONFIG_NOSYSTEM": "1",
            "GIT_CEILING_DIRECTORIES": str(self.folder.parent),
        }
        self.git("init", "--initial-branch=main")
        self.git("config", "user.name", "Test")
        self.git("config", "user.email", "test@example.invalid")
        self.setup()

    def setup(self, *words):
        self.output("git", "setup", *words, env=self.environment)

    def git(self, *words, status=0):
        run = subprocess.run(
            ["git", *words],
            cwd=self.folder,
            env=self.environment,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            timeout=120,
        )
        printed = run.stdout.decode(errors="replace")
        self.assertEqual(run.returncode, status, printed)
        self.assertNotIn("Sanitizer", printed)
        return printed

    def commit(self, files):
        for name, contents in files.items():
            (self.folder / name).parent.mkdir(exist_ok=True)
            self.write(name, contents)
        self.git("add", "--", ".gitattributes", *files)
        self.git("commit", "--allow-empty", "--message", "Edit")

    def branch(self, base, ours, theirs):
        self.commit(base)
        self.git("checkout", "-b", "other")
        self.commit(theirs)
        self.git("checkout", "main")
        self.commit(ours)

    def merge(self, base, ours, theirs, status=0):
        self.branch(base, ours, theirs)
        printed = self.git("merge", "--no-edit", "other", status=status)
        self.assertEqual(list(self.folder.glob(".cairn-*")), [])
        return printed

    def written(self, script, *extensions):
        """What Cairn writes for a script, by file name."""
        self.write("source.txt", TYPES + script)
        for extension in extensions:
            self.root("source.txt", "-o", f"out.{extension}")
        return {f"my world.{extension}": self.read(f"out.{extension}") for extension in extensions}


class WrittenFiles(GitTest):
    def test_one_list_and_neighbouring_members_merge_cleanly(self):
        formats = ("flecs", "json", "car", "cbor", "toml")
        sides = (fleet("ada"), fleet("ada", "bo", x=5), fleet("ada", "cy", y=7))
        self.merge(*(self.written(side, *formats) for side in sides))
        orders = (("ada", "bo", "cy"), ("ada", "cy", "bo"))
        expected = [self.written(fleet(*order, x=5, y=7), *formats) for order in orders]
        self.assertIn({name: self.read(name) for name in expected[0]}, expected)

    def test_a_conflict_leaves_a_file_that_loads_and_can_be_resolved(self):
        sides = (fleet("ada"), fleet("ada", x=5), fleet("ada", "bo", x=6))
        printed = self.merge(*(self.written(side, "flecs") for side in sides), status=1)
        self.assertIn("conflict at flagship: Position.x", printed)
        name = "my world.flecs"
        self.assertNotIn(b"<<<<", self.read(name))
        [conflict] = json.loads(self.output("conflicts", name, "--json", status=1))
        self.output("resolve", name, "--take", "other", "-o", name)
        expected = self.written(fleet("ada", "bo", x=conflict["other"]), "flecs")
        self.assertEqual(self.read(name), expected[name])

    def test_a_delete_against_a_new_reference_is_a_conflict_that_git_would_miss(self):
        between = "".join(f"m{i} {{ Health: {{{i}}} }}\n" for i in range(9))
        sides = ("a {}\nb {}\nz {}", "b {}\nz {}", "a {}\nb {}\nz { (b, a) }")
        printed = self.merge(*(self.written(side + "\n" + between, "json") for side in sides), status=1)
        self.assertIn("conflict at a:", printed)
        self.assertIn("a", self.paths("my world.json"))

    def test_a_file_that_both_sides_added(self):
        self.merge({}, self.written("a {}", "json"), self.written("b {}", "json"))
        self.assertEqual(self.paths("my world.json"), ["a", "b"])

    def test_a_damaged_side_leaves_ours(self):
        base, ours = self.written("a {}", "car"), self.written("b {}", "car")
        printed = self.merge(base, ours, {name: car[:-9] for name, car in base.items()}, status=1)
        self.assertIn("their version of my world.car does not load", printed)
        self.assertEqual(self.read("my world.car"), ours["my world.car"])

    def test_a_rebase_merges_too(self):
        self.branch(*(self.written(side, "car") for side in (fleet(), fleet(x=5), fleet(y=7))))
        self.git("rebase", "other")
        self.assertEqual(self.read("my world.car"), self.written(fleet(x=5, y=7), "car")["my world.car"])

    def test_written_scripts_may_leave_their_types_to_with_files(self):
        def scene(x, y):
            self.root(self.write("source.txt", fleet(x=x, y=y)), "--with", "types.flecs", "-o", "out.flecs")
            return {"scene.flecs": self.read("out.flecs"), "types.flecs": TYPES}

        self.setup("--with", self.write("types.flecs", TYPES))
        self.merge(scene(1, 2), scene(5, 2), scene(1, 7))
        self.assertEqual(self.read("scene.flecs"), scene(5, 7)["scene.flecs"])

    def test_a_manifest_in_json_and_an_archive_keep_their_formats(self):
        def files(x, y):
            archive = self.written(fleet(x=x, y=y), "cairn")
            self.root("source.txt", "-o", "out.json", "--format", "aurora-json")
            return {**archive, "level.json": self.read("out.json")}

        self.merge(files(1, 2), files(5, 2), files(1, 7))
        self.assertEqual(self.read("level.json"), files(5, 7)["level.json"])
        self.assertEqual(self.root("my world.cairn", "--format", "archive"), self.root("source.txt"))

    def test_files_that_only_start_as_worlds_do_merge_as_text(self):
        def files(first, last):
            rest = f'"a": {first},\n"b": 0,\n"c": 0,\n"d": {last}}}\n'
            return {
                "lock.json": '{"version": 1,\n' + rest,
                "pod.json": '{"metadata": {},\n' + rest,
                "reply.json": '{"results": [{"name": "x"}],\n' + rest,
                "tool.toml": f"[metadata]\na = {first}\nb = 0\nc = 0\nd = {last}\n",
            }

        self.assertNotIn("cairn:", self.merge(files(1, 1), files(2, 1), files(1, 2)))
        for name, expected in files(2, 2).items():
            self.assertEqual(self.read(name).decode(), expected)

    def test_flecs_json_is_merged_by_lines_and_checked(self):
        def dump(x, y):
            results = [{"name": "ship", "components": {"Position": {"x": x, "y": y}}}]
            return {"dump.json": json.dumps({"results": results}) + "\n"}

        printed = self.merge(dump(1, 2), dump(5, 2), dump(1, 7), status=1)
        self.assertIn("changed ship\n    Position.y: 2 -> 7\n", printed)

    def test_other_programs_files_merge_as_text(self):
        def package(first, last):
            return {"package.json": json.dumps({"a": first, "b": 0, "c": 0, "d": last}, indent=1)}

        self.merge(package(1, 1), package(2, 1), package(1, 2))
        self.assertEqual(self.read("package.json").decode(), package(2, 2)["package.json"])
        self.write("package.json", package(3, 2)["package.json"])
        self.assertIn('--- a/package.json\n+++ b/package.json\n@@ -1,5 +1,5 @@\n {\n- "a": 2,\n+ "a": 3,\n', self.git("diff"))


def manifest(resting, moving):
    """As bevy_archive writes one: a table for each archetype, and no types."""
    tables = {"resting": (["Position"], "", resting), "moving": (["Position", "Speed"], ",Speed.knots", moving)}
    text = '[world]\nversion = "0.1"\n'
    for name, (components, more, rows) in tables.items():
        text += f'[[world.archetypes]]\ncomponents = {json.dumps(components)}\nsource = "embed://{name}"\n'
        text += f"[world.embed.{name}]\nformat = 'csv'\ndata = '''\nid,Position.x,Position.y{more}\n{rows}'''\n"
    return {"level.toml": text}


class Manifests(GitTest):
    def components(self, name):
        entities = json.loads(self.run_cairn("show", "--json", name).stdout)["entities"]
        return sorted((entity["components"] for entity in entities), key=lambda each: each["Position"]["x"])

    def test_an_edit_follows_an_entity_to_another_archetype(self):
        def ships(x, more=""):
            return self.written(f"ark {{ Position: {{{x}, 0}}\n{more} }}\nskiff {{ Position: {{2, 0}} }}", "toml")

        self.merge(ships(1), ships(5), ships(1, "Health: {9}"))
        self.assertEqual(self.read("my world.toml"), ships(5, "Health: {9}")["my world.toml"])

    def test_the_same_in_a_manifest_of_another_program(self):
        self.merge(
            manifest("1,1.0,0.0\n2,2.0,0.0\n", "3,3.0,0.0,7\n"),
            manifest("1,1.0,0.5\n2,2.0,0.0\n", "3,3.0,0.0,7\n"),
            manifest("2,2.0,0.0\n", "3,3.0,0.0,7\n1,1.0,0.0,4\n"),
        )
        self.assertEqual(
            self.components("level.toml"),
            [
                {"Position": {"x": 1, "y": 0.5}, "Speed": {"knots": 4}},
                {"Position": {"x": 2, "y": 0}},
                {"Position": {"x": 3, "y": 0}, "Speed": {"knots": 7}},
            ],
        )

    def test_tables_in_files_of_their_own_stay_there(self):
        def files(script):
            self.write("source.txt", TYPES + script)
            (self.folder / "out").mkdir(exist_ok=True)
            self.output("export", "source.txt", "-o", "out/level.toml", "--files")
            return {path.name: path.read_bytes() for path in (self.folder / "out").iterdir()}

        base = "".join(f"m{i} {{ Position: {{{i}, 0}} }}\n" for i in range(9))
        added = ("a { Position: {20, 0} }\n", "z { Position: {30, 0} }\n")
        self.merge(files(base), files(base + added[0]), files(base + added[1]))
        self.assertIn(b"file://", self.read("level.toml"))
        self.assertEqual(self.root("level.toml"), self.root(self.write("all.txt", TYPES + base + "".join(added))))

    def test_a_segment_keeps_its_name_and_needs(self):
        def segment(x, y):
            self.write("source.txt", TYPES + fleet(x=x, y=y))
            self.output("export", "source.txt", "-o", "out.toml", "--segment", "fleet", "--needs", "sea")
            return {"fleet.toml": self.read("out.toml")}

        self.merge(segment(1, 2), segment(5, 2), segment(1, 7))
        self.assertEqual(self.read("fleet.toml"), segment(5, 7)["fleet.toml"])


class ScriptsByHand(GitTest):
    def merge_scripts(self, *scripts, status=0):
        return self.merge(*({"scene.flecs": TYPES + script} for script in scripts), status=status)

    def test_a_sound_merge_by_lines_stands(self):
        template = "template Tower {\n  prop height: 1\n  top { Position: {0, $height} }\n}"
        self.merge_scripts(
            notes(template, "a { Tower: {2} }", "b {}"),
            notes(template, "a { Tower: {3} }", "b {}"),
            notes(template, "a { Tower: {2} }", "b { Health: {1} }"),
        )
        expected = TYPES + notes(template, "a { Tower: {3} }", "b { Health: {1} }")
        self.assertEqual(self.read("scene.flecs").decode(), expected)

    def test_a_delete_against_an_edit_far_away_is_a_conflict(self):
        edit = "ship { Position: {4, 4} }"
        printed = self.merge_scripts(
            notes("ship { Health: {1} }"), notes(), notes("ship { Health: {1} }", "", edit), status=1
        )
        self.assertIn("conflict at ship:", printed)
        self.assertEqual(self.read("scene.flecs").decode(), TYPES + notes("", "", edit))

    def test_lines_that_merge_to_another_world_are_explained(self):
        printed = self.merge_scripts(
            notes("const speed: 1", "a { Health: {$speed} }"),
            notes("const speed: 2", "a { Health: {$speed} }"),
            notes("const speed: 1", "a { Health: {$speed} }", "b { Health: {$speed} }"),
            status=1,
        )
        self.assertIn("changed b\n    Health.points: 2 -> 1\n", printed)

    def test_lines_that_merge_to_a_broken_script_are_explained(self):
        printed = self.merge_scripts(
            notes("const old: 1"), notes("const fresh: 1"), notes("const old: 1", "", "b { Health: {$old} }"), status=1
        )
        self.assertRegex(printed, r"scene.flecs:\d+:\d+: .*old")
        self.assertIn("added b\n", printed)

    def test_clashing_lines_keep_their_markers_and_are_explained(self):
        printed = self.merge_scripts(fleet(), fleet(x=5), fleet(y=7), status=1)
        self.assertIn(b"<<<<<<< ours\n", self.read("scene.flecs"))
        self.assertIn("changed flagship\n    Position.y: 2 -> 7\n", printed)

    def test_an_unnamed_entity_in_conflict_is_told_by_what_it_holds(self):
        rock = "_ { Position: {4, 4}; Health: {%d} }"
        printed = self.merge_scripts(notes(rock % 1), notes(), notes(rock % 2), status=1)
        self.assertRegex(printed, r'\n#\w{32} holds\n(    .*\n)?    Health: {"points":2}\n')

    def test_edits_under_one_unnamed_entity_merge(self):
        sides = ((1, 1), (2, 1), (1, 2))
        scripts = (notes("_ { a { Health: {%d} }" % a, "", "b { Health: {%d} } }" % b) for a, b in sides)
        self.merge_scripts(*scripts)
        self.assertEqual(self.read("scene.flecs").count(b"Health: {2}"), 2)

    def test_a_rebase_and_a_revert_take_each_versions_own_types(self):
        def files(first="", last="", **scene):
            return {"types.flecs": notes(first, TYPES, last), "scene.flecs": notes(**scene)}

        self.write("types.flecs", TYPES)
        self.setup("--with", "types.flecs")
        ours = {"first": "struct Speed(knots: i32)", "top": "a { Speed: {1} }"}
        theirs = {"last": "struct Mass(tonnes: i32)", "bottom": "b { Mass: {2} }"}
        self.branch(files(), files(**ours), files(**theirs))
        self.git("rebase", "other")
        self.assertEqual(self.read("scene.flecs").decode(), files(**ours, **theirs)["scene.flecs"])
        self.git("revert", "--no-edit", "other")
        self.assertEqual(self.read("scene.flecs").decode(), files(**ours)["scene.flecs"])

    def test_each_side_runs_with_its_own_includes_and_with_files(self):
        def files(first="", last="", shared="", **scene):
            return {
                "types.flecs": notes(first, TYPES, last),
                "levels/shared.flecs": "prefab Boat {}\n" + shared,
                "levels/one.flecs": notes(middle="include shared\nboat : Boat {}", **scene),
            }

        self.write("types.flecs", TYPES)
        self.setup("--with", "types.flecs")
        ours = {"first": "struct Speed(knots: i32)", "top": "a { Speed: {1} }"}
        theirs = {"last": "struct Mass(tonnes: i32)", "shared": "prefab Raft {}\n", "bottom": "b : Raft { Mass: {2} }"}
        self.merge(files(), files(**ours), files(**theirs))
        for name, expected in files(**ours, **theirs).items():
            self.assertEqual(self.read(name).decode(), expected)


class Viewer(GitTest):
    def test_a_diff_is_by_entity(self):
        self.commit(self.written(fleet(), "car", "json"))
        for name, contents in self.written(fleet(x=5), "car", "json").items():
            self.write(name, contents)
        change = "changed flagship\n    Position.x: 1 -> 5\n"
        headings = [f"diff --cairn a/my world.{ending} b/my world.{ending}\n" for ending in ("car", "json")]
        self.assertEqual(self.git("diff"), headings[0] + change + headings[1] + change)
        self.git("commit", "--all", "--message", "Move")
        self.assertIn("+  Position: {x: 5, y: 2}\n", self.git("show", "--", "my world.car"))
        self.git("mv", "my world.car", "moved.car")
        self.git("rm", "my world.json")
        staged = self.git("diff", "--cached")
        self.assertIn("a/my world.car b/moved.car\n", staged)
        self.assertIn("removed flagship\n", staged)

    def test_a_script_by_hand_also_shows_its_lines(self):
        self.commit({"scene.flecs": TYPES + fleet()})
        self.write("scene.flecs", TYPES + fleet(x=5) + "// Why\n")
        shown = self.git("diff")
        self.assertIn("Position.x: 1 -> 5\n", shown)
        self.assertIn("+// Why\n", shown)
        self.write("scene.flecs", TYPES + fleet() + "broken {\n")
        self.assertIn("+broken {\n", self.git("diff"))


class Setup(GitTest):
    def test_it_adds_to_the_attributes_once(self):
        self.write(".gitattributes", "*.png binary\r\n*.txt text")
        for _ in range(2):
            self.setup("my levels/**", "*.save")
        self.assertEqual(
            self.read(".gitattributes"),
            b'*.png binary\r\n*.txt text\r\n"my levels/**" merge=cairn diff=cairn\r\n'
            b"*.save merge=cairn diff=cairn\r\n",
        )
        self.assertIn("merge: cairn", self.git("check-attr", "merge", "my levels/one"))

    def test_it_works_from_a_subfolder_and_a_path_that_a_shell_would_misread(self):
        folder = self.folder / "it's 100%A $(here)"
        folder.mkdir()
        (folder / "types.flecs").write_text(TYPES)
        program = shutil.copy(CAIRN, folder)
        words = [program, "git", "setup", "--with", "types.flecs"]
        subprocess.run(words, cwd=folder, env=self.environment, check=True, capture_output=True)
        self.assertEqual(self.git("config", "cairn.with"), f"{folder.name}/types.flecs\n")
        scripts = (notes(), notes("a { Health: {1} }"), notes("", "", "b { Health: {2} }"))
        self.merge(*({"scene.flecs": script} for script in scripts))

    def test_mistakes_change_nothing(self):
        before = self.read(".gitattributes"), self.read(".git/config")
        for words, message in {
            ("setup", "*.x", "--with", "gone.flecs"): "cannot read gone.flecs",
            ("setup", "*.x", "!*.y"): "no pattern",
            ("setpu",): "did you mean 'setup'?",
            ("merge", "a"): "usage: cairn git merge",
        }.items():
            with self.subTest(message):
                self.assertIn(message, self.refusal("git", *words, env=self.environment))
                self.assertEqual((self.read(".gitattributes"), self.read(".git/config")), before)
        self.assertIn("cannot run git", self.refusal("git", "setup", env={**ENVIRONMENT, "PATH": "/nowhere"}))
        shutil.rmtree(self.folder / ".git")
        self.assertIn("in the work tree", self.refusal("git", "setup", env=self.environment))


if __name__ == "__main__":
    unittest.main()
