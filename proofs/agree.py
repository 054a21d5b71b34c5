"""Runs the compiled model and the C code on the same generated cases, and fails if they differ.

Usage: agree.py MODEL CAIRN REPLICAS [SEED]
"""

import base64
import itertools
import json
import random
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Optional

Json = Any

# Both are as in replicas.c.
REPLICAS, ENTITIES, TAGS = 4, 5, 2
I8 = {"least": -128, "most": 127}

SET_SIZE = 6
COUNTERS = {"i8": I8, "u8": {"least": 0, "most": 255}, "i64": {"least": -(2**63), "most": 2**63 - 1}}
# Some of each length that CBOR gives an integer.
REGISTER_VALUES = (0, 1, 23, 24, 255, 256, 65536)


@dataclass
class Case:
    asked: Json  # Of the model.
    found: Json  # By the C code, in the shape of the model's answer.


def run(*words: object, given: str = "", statuses: tuple[int, ...] = (0,)) -> str:
    done = subprocess.run([str(word) for word in words], input=given, capture_output=True, text=True)
    if done.returncode not in statuses:
        sys.exit(f"{words} exited with {done.returncode}:\n{done.stderr}")
    return done.stdout


@dataclass
class Merged:
    roots: list[int]  # Of the three sources.
    entities: dict[str, Json]  # By their own names.
    conflicts: list[Json]


def merge_scripts(cairn: str, scripts: list[str]) -> Merged:
    with tempfile.TemporaryDirectory() as folder:
        files = [Path(folder, f"{side}.flecs") for side in range(3)]
        for file, script in zip(files, scripts):
            file.write_text(script, encoding="utf-8")
        merged = Path(folder, "merged.car")
        run(cairn, "merge", *files, "-o", merged, statuses=(0, 1))
        cids = [run(cairn, "snapshot", file).strip()[1:].upper() + "======" for file in files]
        listed = json.loads(run(cairn, "show", "--json", merged))["entities"]
        return Merged(
            [int.from_bytes(base64.b32decode(cid), "big") for cid in cids],
            {entity["path"].split(".")[-1]: entity for entity in listed},
            json.loads(run(cairn, "conflicts", "--json", merged, statuses=(0, 1))),
        )


# ---- Members ----

# A shape is the name of a rule or of a counter's type, or a list of shapes for a struct.
Shape = Any


def random_shape(chance: random.Random, depth: int) -> Shape:
    leaves = ["KeepBoth", "LastWriter", "unstated", "AddWins", *COUNTERS]
    return [
        random_shape(chance, depth - 1) if depth and chance.random() < 0.3 else chance.choice(leaves)
        for _ in range(chance.randint(1, 4))
    ]


def random_value(chance: random.Random, shape: Shape, base: Json = None) -> Json:
    if isinstance(shape, list):
        return [random_value(chance, part, base and base[i]) for i, part in enumerate(shape)]
    if base is not None and chance.random() < 0.35:
        return base
    if shape == "AddWins":
        return chance.sample(range(SET_SIZE), chance.randrange(SET_SIZE))
    if shape in COUNTERS:
        return chance.randint(COUNTERS[shape]["least"], COUNTERS[shape]["most"])
    return chance.choice(REGISTER_VALUES)


def declare(name: str, shape: Shape) -> str:
    nested, members, rules = "", [], ""
    for i, part in enumerate(shape):
        if isinstance(part, list):
            nested += declare(f"{name}_{i}", part)
            members.append(f"m{i}: {name}_{i}")
            continue
        kind = part if part in COUNTERS else "Elements" if part == "AddWins" else "u32"
        members.append(f"m{i}: {kind}")
        if part != "unstated":
            rules += f"  m{i} {{ (Merge, {'Counter' if part in COUNTERS else part}) }}\n"
    return f"{nested}struct {name}({', '.join(members)})\n{name} {{\n{rules}}}\n"


def spell(shape: Shape, value: Json) -> str:
    if isinstance(shape, list):
        return "{" + ", ".join(map(spell, shape, value)) + "}"
    return json.dumps(value)


def for_model(shape: Shape, value: Json = None) -> Json:
    """The layout or, given one, the value, with each struct as its first member and the rest."""
    if isinstance(shape, list):
        parts = [for_model(part, value and value[i]) for i, part in enumerate(shape)]
        while len(parts) > 1:
            parts[-2:] = [parts[-2:]]
        return parts[0]
    if value is not None:
        return value
    return COUNTERS.get(shape, "set" if shape == "AddWins" else "register")


def outcomes(shape: Shape, value: Json, path: str, conflicts: dict[str, Json]) -> Iterator[Json]:
    """Each member's outcome. It takes the conflicts that it accounts for out of `conflicts`."""
    if isinstance(shape, list):
        for i, part in enumerate(shape):
            yield from outcomes(part, value[f"m{i}"], f"{path}.m{i}", conflicts)
    elif shape == "AddWins":
        yield sorted(value)
    elif shape in COUNTERS:
        yield [value, conflicts.pop(f"overflow {path}", None) is not None]
    else:
        yield [value, conflicts.pop(f"value {path}", None)]


def member_cases(chance: random.Random, cairn: str) -> Iterator[Case]:
    """One world has all the cases, each as an entity with a struct and tags."""
    shapes = [random_shape(chance, 2) for _ in range(40)]
    heading = "vector Elements(type: u8)\n" + "".join(f"tag{i} {{}}\n" for i in range(SET_SIZE))
    scripts = [heading + "".join(declare(f"T{i}", shape) for i, shape in enumerate(shapes))] * 3
    made = []
    for number in range(1000):
        kind = chance.randrange(len(shapes))
        shape = [shapes[kind], "AddWins"]
        base = random_value(chance, shape)
        sides = [base, random_value(chance, shape, base), random_value(chance, shape, base)]
        for side, (value, tags) in enumerate(sides):
            parts = [f"T{kind}: {spell(shapes[kind], value)}", *(f"tag{tag}" for tag in tags)]
            scripts[side] += f"case{number} {{ {'; '.join(parts)} }}\n"
        made.append((kind, shape, sides))
    merged = merge_scripts(cairn, scripts)
    conflicts = {f"{each['kind']} {each['path']}.{each['member']}": each["other"] for each in merged.conflicts}
    assert len(conflicts) == len(merged.conflicts), "a member has two conflicts"
    for number, (kind, shape, sides) in enumerate(made):
        entity = merged.entities[f"case{number}"]
        found = list(outcomes(shapes[kind], entity["components"][f"T{kind}"], f"case{number}", conflicts))
        found.append(sorted(int(tag.removeprefix("tag")) for tag in entity["tags"]))
        values = {name: for_model(shape, side) for name, side in zip(("base", "ours", "theirs"), sides)}
        yield Case({"kind": "members", "size": SET_SIZE, "layout": for_model(shape), **values}, found)
    assert not conflicts, f"the model has no place for {conflicts}"


# ---- Moves ----

Parents = list[Optional[int]]


def may_move(parents: Parents, entity: int, target: Optional[int]) -> bool:
    return target is None or (target != entity and may_move(parents, entity, parents[target]))


def moved_about(chance: random.Random, parents: Parents, tries: int) -> Parents:
    parents = list(parents)
    for _ in range(tries):
        entity, target = chance.randrange(ENTITIES), chance.choice([None, *range(ENTITIES)])
        if may_move(parents, entity, target):
            parents[entity] = target
    return parents


def moves_between(before: Parents, after: Parents) -> Json:
    return [[entity, parent] for entity, parent in enumerate(after) if parent != before[entity]]


def forest(number: int, parents: Parents, under: Optional[int] = None) -> str:
    return "".join(
        f'c{number}e{entity} {{\nsync.Id: "{number + 1:016x}{entity:016x}"\n{forest(number, parents, entity)}}}\n'
        for entity, parent in enumerate(parents)
        if parent == under
    )


def move_cases(chance: random.Random, cairn: str) -> Iterator[Case]:
    bases = [moved_about(chance, [None] * ENTITIES, 3) for _ in range(500)]
    made = [(base, moved_about(chance, base, 4), moved_about(chance, base, 4)) for base in bases]
    scripts = ["".join(forest(i, sides[side]) for i, sides in enumerate(made)) for side in range(3)]
    merged = merge_scripts(cairn, scripts)
    for number, sides in enumerate(made):
        paths = [merged.entities[f"c{number}e{entity}"]["path"].split(".") for entity in range(ENTITIES)]
        ours, theirs = ({"root": merged.roots[i], "moves": moves_between(sides[0], sides[i])} for i in (1, 2))
        yield Case(
            {"kind": "moves", "size": ENTITIES, "base": list(enumerate(sides[0])), "ours": ours, "theirs": theirs},
            [int(path[-2][-1]) if len(path) > 1 else None for path in paths],
        )


# ---- Folds ----


class Replicas:
    """replicas.c, with what each of its changes did."""

    def __init__(self, process: "subprocess.Popen[str]") -> None:
        self.process = process
        self.tell("n")
        # The first change is the model's start.
        self.changes: list[Json] = [None]
        self.arrivals: list[list[Json]] = [[] for _ in range(REPLICAS)]

    def tell(self, *words: object) -> str:
        assert self.process.stdin and self.process.stdout
        print(*words, file=self.process.stdin, flush=True)
        return self.process.stdout.readline() or sys.exit("the replicas have stopped")

    def held(self, replica: int) -> list[Json]:
        """What has arrived, in that order and with repeats, less the changes that wait."""
        keys = {change["key"] for change in self.arrivals[replica]}
        return [change for change in self.arrivals[replica] if keys.issuperset(change["saw"])]

    def deliver(self, replica: int, number: int) -> None:
        self.tell("d", replica, number)
        self.arrivals[replica].insert(0, self.changes[number])

    def edit(self, chance: random.Random, replica: int) -> None:
        entities = json.loads(self.tell("s", replica))["entities"]
        change: Json = {name: [] for name in ("writes", "counts", "adds", "removes")}
        for number, entity in enumerate(entities[:2]):
            for member, name in enumerate(("kept", "last", "count")):
                value = chance.randint(*I8.values()) if name == "count" else chance.randrange(4)
                if chance.random() < 0.4 and value != entity[name]:
                    self.tell("w", replica, number, member, value)
                    if name == "count":
                        change["counts"].append([number, value - entity[name]])
                    else:
                        change["writes"].append([member * ENTITIES + number, value])
            for tag, has in enumerate(entity["tags"]):
                if chance.random() < 0.4:
                    self.tell("t", replica, number, tag, 1 - has)
                    change["removes" if has else "adds"].append(tag * ENTITIES + number)
        before = [entity["parent"] for entity in entities]
        change["moves"] = moves_between(before, moved_about(chance, before, chance.randrange(4)))
        # By way of the top, so that no step of a sound set of moves makes a cycle.
        for is_last, (number, parent) in itertools.product((False, True), change["moves"]):
            self.tell("m", replica, number, parent if is_last and parent is not None else -1)
        change["saw"] = list({each["key"] for each in self.held(replica)})
        change["key"] = int(self.tell("c", replica, chance.randrange(20)), 16)
        self.changes.append(change)
        self.arrivals[replica].insert(0, change)

    def case(self, replica: int) -> Case:
        state = json.loads(self.tell("s", replica))
        entities = state["entities"]
        found = {
            "live": [entity[name] for name in ("kept", "last") for entity in entities],
            "count": [entity["count"] for entity in entities],
            "has": [bool(entity["tags"][tag]) for tag in range(TAGS) for entity in entities],
            "parent": [entity["parent"] for entity in entities],
            "conflicts": sorted(
                [int(path[-1]), member, other] for path, kind, member, other in state["conflicts"] if kind == "value"
            ),
        }
        return Case({"kind": "fold", "size": 2 * ENTITIES, "range": I8, "arrivals": self.held(replica)}, found)


def fold_cases(chance: random.Random, program: str) -> Iterator[Case]:
    with subprocess.Popen([program], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as process:
        for _ in range(60):
            replicas = Replicas(process)
            eagerness = chance.choice((0.2, 0.6, 0.95))
            for _ in range(16):
                replica = chance.randrange(REPLICAS)
                known = range(1, len(replicas.changes))
                for number in chance.sample(known, round(len(known) * eagerness)):
                    replicas.deliver(replica, number)
                yield replicas.case(replica)
                replicas.edit(chance, replica)
            for replica in range(REPLICAS):
                for number in chance.sample(range(1, 17), 16):
                    replicas.deliver(replica, number)
                yield replicas.case(replica)
    assert process.returncode == 0, "the replicas failed"


def as_shown(state: Json) -> Json:
    """The model's state, as far as the replicas have it. Only the first registers are KeepBoth."""
    kept = enumerate(state["conflicts"][:ENTITIES])
    conflicts = sorted([entity, "kept", other] for entity, others in kept for other in others)
    return {**state, "count": state["count"][:ENTITIES], "parent": state["parent"][:ENTITIES], "conflicts": conflicts}


def main(model: str, cairn: str, replicas: str, seed: str = "1") -> None:
    chance = random.Random(seed)
    cases = [*member_cases(chance, cairn), *move_cases(chance, cairn), *fold_cases(chance, replicas)]
    answers = run(model, given="".join(json.dumps(case.asked) + "\n" for case in cases)).splitlines()
    assert len(answers) == len(cases), "the model left cases unanswered"
    for case, line in zip(cases, answers):
        answer = as_shown(json.loads(line)) if case.asked["kind"] == "fold" else json.loads(line)
        if answer != case.found:
            sys.exit(f"They differ on {json.dumps(case.asked)}\nModel: {answer}\nC:     {case.found}")
    counts = Counter(case.asked["kind"] for case in cases)
    print("The model and the C code agree:", ", ".join(f"{count} {kind}" for kind, count in counts.items()))


if __name__ == "__main__":
    main(*sys.argv[1:])
