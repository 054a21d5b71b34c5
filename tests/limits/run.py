"""Tries each limit of docs/limits.md at its value and one past it, each in a capped process.

Usage: run.py PROBE_PROGRAM [--quick] [--uncapped] [WORDS...], with $CAIRN and $CC set. With WORDS,
only the rows that have them are tried. A sanitizer needs --uncapped.
"""

import os
import re
import resource
import subprocess
import sys
import tempfile
from pathlib import Path

import commands

UNITS = {"": 1, "bytes": 1, "KiB": 1 << 10, "MiB": 1 << 20, "GiB": 1 << 30}

# Guards against a runaway, far above what any probe needs. The stack is that of a thread on Windows.
CAPS = {resource.RLIMIT_DATA: 6 << 30, resource.RLIMIT_CPU: 60, resource.RLIMIT_STACK: 1 << 20}
PATIENCE = 600


class Row:
    def __init__(self, line):
        _, self.what, amount, past = (cell.strip() for cell in line.split("|")[1:-1])
        number, unit = re.fullmatch(r"([\d,]+) ?(\w*) ?†?", amount).groups()
        self.limit = int(number.replace(",", "")) * UNITS[unit]
        status = re.match(r"`(?:CAIRN_ERROR_)?(\w+)`", past)
        self.status = status and status[1].lower()

    def is_named_in(self, message):
        spellings = [rf"{self.limit // size}(\.0)? {unit}" for unit, size in UNITS.items() if self.limit % size == 0]
        return any(re.search(rf"\b{spelling.strip()}\b", message) for spelling in spellings)


def read_rows():
    table = (commands.ROOT / "docs/limits.md").read_text(encoding="utf-8").split("|---|---|---|---|\n")[1]
    return [Row(line) for line in table.split("\n\n")[0].splitlines()]


def list_probes(program):
    """For each: the row that it is for, whether it is slow, and the start of its command."""
    listed = subprocess.run([program], capture_output=True, text=True, check=True).stdout
    lines = [line.split("\t") for line in listed.splitlines()]
    return [(what, pace == "slow", [program, str(i)]) for i, (what, pace) in enumerate(lines)] + [
        (what, True, [sys.executable, "-B", commands.__file__, what]) for what in commands.PROBES
    ]


def cap():
    for which, amount in CAPS.items():
        resource.setrlimit(which, (amount, amount))


def outcome(command, is_capped):
    with tempfile.TemporaryDirectory() as folder:
        run = subprocess.run(
            command,
            cwd=folder,
            preexec_fn=cap if is_capped else None,
            capture_output=True,
            text=True,
            timeout=PATIENCE,
        )
    found = re.search(r"^outcome\t(.*?)\t(.*)", run.stdout, re.MULTILINE)
    if run.returncode or not found:
        return "crashed", f"with status {run.returncode}: {run.stderr}"
    return found.groups()


def verdict(row, command, is_capped):
    status, message = outcome([*command, str(row.limit), str(row.limit)], is_capped)
    if status == "skipped":
        return f"skipped: {message}"
    if status != "ok":
        return f"FAILED at the limit: {status} {message}"
    status, message = outcome([*command, str(row.limit), str(row.limit + 1)], is_capped)
    if status in ("ok", "crashed") or status != (row.status or status):
        return f"FAILED past the limit: {status} {message}"
    if message and not row.is_named_in(message):
        return f"FAILED to name the limit: {message}"
    return "ok"


def verdicts(program, options, words):
    rows = read_rows()
    probes = list_probes(program)
    names = [row.what for row in rows]
    for what in {probe[0] for probe in probes}.union(names):
        if names.count(what) != 1:
            yield what, f"FAILED: the table has {names.count(what)} such rows"
    for row in rows:
        own = [probe[1:] for probe in probes if probe[0] == row.what]
        if not own:
            yield row.what, "FAILED: it has no probe"
        for is_slow, command in own:
            if not (is_slow and "--quick" in options) and (not words or any(word in row.what for word in words)):
                yield row.what, verdict(row, command, "--uncapped" not in options)


def main(program, *arguments):
    options = [word for word in arguments if word.startswith("--")]
    words = [word for word in arguments if word not in options]
    os.environ["CAIRN"] = str(Path(os.environ["CAIRN"]).resolve())
    os.environ["STOPPED_CLOCK"] = str(Path(program).resolve().with_name("liblimits_stopped_clock.so"))
    failures = 0
    for what, said in verdicts(str(Path(program).resolve()), options, words):
        print(f"{what}: {said}", flush=True)
        failures += said.startswith("FAILED")
    print(f"{failures} failed")
    return failures > 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
