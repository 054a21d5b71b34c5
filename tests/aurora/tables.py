"""Making and reading manifests and sheets with Python's own CSV, JSON and TOML."""

import csv
import io
import json
import os
import tomllib
from pathlib import Path

from harness import CommandTest

ROOT = Path(__file__).resolve().parents[2]
DATA = Path(os.environ.get("CAIRN_TEST_DATA", ROOT / "../shared/data")).resolve()


def rows_of(text, **options):
    return list(csv.reader(io.StringIO(text.removeprefix("\ufeff"), newline=""), **options))


def csv_of(rows, **options):
    text = io.StringIO()
    csv.writer(text, **{"lineterminator": "\n", **options}).writerows(rows)
    return text.getvalue()


def manifest(*tables, name=None, more=""):
    """A manifest of CSV tables, as bevy_archive lays one out."""
    text = '[world]\nversion = "0.1"\n' + (f'name = "{name}"\n' if name else "")
    for i, table in enumerate(tables):
        labels = {header.split(".")[0]: 0 for header in rows_of(table)[0][1:]}
        text += f'[[world.archetypes]]\nname = "arch_{i}"\n'
        text += f'components = {json.dumps(list(labels))}\nsource = "embed://arch_{i}"\n'
    for i, table in enumerate(tables):
        text += f"[world.embed.arch_{i}]\nformat = \"csv\"\ndata = '''\n{table}'''\n"
    return text + more


def value_of(cell):
    """A cell as bevy_archive reads it."""
    try:
        return json.loads(cell) if cell.strip() else None
    except ValueError:
        return cell


def cells_of(text):
    """From each id to its cells by header, for a TOML manifest of embedded CSV."""
    world = tomllib.loads(text)["world"]
    cells = {}
    for archetype in world["archetypes"]:
        header, *rows = rows_of(world["embed"][archetype["source"][len("embed://") :]]["data"])
        assert header[0] == "id"
        for row in rows:
            assert int(row[0]) not in cells
            cells[int(row[0])] = dict(zip(header[1:], map(value_of, row[1:]), strict=True))
    return cells


class TableTest(CommandTest):
    def find(self, relative_path):
        path = DATA / relative_path
        if not path.exists():
            self.skipTest(f"{path} is absent; set CAIRN_TEST_DATA")
        return path

    def text(self, name):
        return self.read(name).decode()

    def inferred(self, *words):
        """What a command prints, whose only warnings are of inferred types."""
        run = self.run_cairn(*words)
        for line in run.stderr.decode().splitlines():
            self.assertRegex(line, "^cairn: warning: .* so it is inferred as ")
        return run.stdout.decode()

    def entities(self, *words):
        """From each path to its entry in the listing."""
        return {entity["path"]: entity for entity in self.listing(*words)["entities"]}

    def edits(self, *words):
        """From each path, or "path field", that differs to the kind of change or the new value."""
        found = {}
        for change in self.changes(*words):
            if change["kind"] != "changed":
                found[change["path"]] = change["kind"]
            for field in change["fields"] if change["kind"] == "changed" else []:
                found[f"{change['path']} {field['field']}"] = field.get("new")
        return found
