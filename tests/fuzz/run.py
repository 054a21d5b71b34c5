"""Runs the libFuzzer programs of a build, each for some processor time, and reports on them."""

import argparse
import ast
import hashlib
import os
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

HERE = Path(__file__).resolve().parent

LIMITS = ["-timeout=25", "-malloc_limit_mb=512", "-max_len=32768", "-len_control=100"]

# An input frees far less than this, and a larger quarantine only costs cache misses.
SANITIZERS = {"ASAN_OPTIONS": "quarantine_size_mb=16", "UBSAN_OPTIONS": "print_stacktrace=1"}

# Targets that read text also start from the string literals of these tests.
LITERALS = {
    "script": ["script/*.c", "writer/*.c"],
    "migration": ["migrate/*.c"],
}
LITERAL = re.compile(r'"(?:[^"\\\n]|\\.)*"')


class Tally(NamedTuple):
    seconds: float
    executions: int
    edges: int
    is_clean: bool


def write_literals(target: str, corpus: Path) -> None:
    for pattern in LITERALS.get(target, []):
        for file in HERE.parent.glob(pattern):
            source = file.read_text(encoding="utf-8").replace("'\"'", "")
            for run in re.findall(rf"(?:{LITERAL.pattern}\s*)+", source):
                pieces = LITERAL.findall(run)
                text = "".join(ast.literal_eval(piece) for piece in pieces).encode()
                if len(text) >= 12:
                    (corpus / hashlib.sha1(text).hexdigest()).write_bytes(text)


def last_number(pattern: str, log: str) -> int:
    return int(["0", *re.findall(pattern, log)][-1])


def run_once(program: Path, folder: Path, seconds: int) -> Tally:
    """Fuzzes for so many seconds by the clock, and keeps the corpus, log and findings in `folder`."""
    target = program.name
    corpus, log = folder / "corpus" / target, folder / "log" / target
    for needed in (corpus, log.parent, folder / "found"):
        needed.mkdir(parents=True, exist_ok=True)
    if not any(corpus.iterdir()):
        write_literals(target, corpus)
    command = [str(program), str(corpus), *LIMITS, f"-max_total_time={seconds}"]
    command += ["-print_final_stats=1", f"-artifact_prefix={folder / 'found' / target}-"]
    command += [f"-dict={words}" for words in HERE.glob(f"{target}.dict")]
    settings = SANITIZERS | {"CAIRN_FUZZ_SEEDS": str(corpus)}
    with log.open("wb") as output:
        child = subprocess.Popen(command, stdout=output, stderr=output, env=settings | os.environ)
        _, child.returncode, usage = os.wait4(child.pid, 0)
    text = log.read_text(errors="replace")
    executions = last_number(r"number_of_executed_units: (\d+)", text)
    edges = last_number(r" cov: (\d+)", text)
    return Tally(usage.ru_utime + usage.ru_stime, executions, edges, child.returncode == 0)


def fuzz(program: Path, folder: Path, seconds: int) -> bool:
    spent, executions = 0.0, 0
    while True:
        tally = run_once(program, folder, max(10, round(seconds - spent) + 1))
        spent += tally.seconds
        executions += tally.executions
        if spent >= seconds or not tally.is_clean:
            break
    result = "clean" if tally.is_clean else f"FAILED: see {folder / 'log' / program.name}"
    print(f"{program.name:12}{spent:8.0f}{executions:12}{tally.edges:8}  {result}", flush=True)
    return tally.is_clean


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=int, default=600)
    parser.add_argument("--jobs", type=int, default=1)
    parser.add_argument("build", type=Path)
    parser.add_argument("targets", nargs="*")
    options = parser.parse_args()
    folder = options.build / "fuzzers"
    programs = [folder / target for target in options.targets] or sorted(folder.iterdir())
    print(f"{'target':12}{'seconds':>8}{'executions':>12}{'edges':>8}", flush=True)
    with ThreadPoolExecutor(options.jobs) as pool:
        results = list(pool.map(lambda each: fuzz(each, options.build, options.seconds), programs))
    return 0 if results and all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
