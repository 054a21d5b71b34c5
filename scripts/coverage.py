"""Runs the C tests of an instrumented build, and reports which branches of libcairn they took.

The counts are llvm-cov's, with no file or line left out. The tests run without the optional test
data, so the figure is the same on every checkout.
"""

import argparse
import json
import os
import shutil
import subprocess
import sys
from collections import Counter
from pathlib import Path

SOURCES = Path(__file__).resolve().parents[1] / "src"
REQUIRED_PERCENT = 90


def run_tests(build: Path, jobs: int) -> Path:
    """Returns the merged profile."""
    raw, profile = build / "profiles", build / "tests.profdata"
    shutil.rmtree(raw, ignore_errors=True)
    environment = {"LLVM_PROFILE_FILE": f"{raw}/%m.profraw", "CAIRN_TEST_DATA": f"{build}/absent"}
    ctest = ["ctest", "--test-dir", str(build), "-L", "library", f"--parallel={jobs}"]
    subprocess.run(
        [*ctest, "--output-on-failure", "--no-tests=error"], env=os.environ | environment, check=True
    )
    subprocess.run(["llvm-profdata-19", "merge", "--sparse", raw, "-o", profile], check=True)
    return profile


def report(build: Path, profile: Path) -> bool:
    """Prints the table, writes the annotated files, and says whether enough is covered."""
    subject = [str(build / "libcairn.so"), f"--instr-profile={profile}"]
    annotated = build / "annotated"
    shutil.rmtree(annotated, ignore_errors=True)
    show = ["--show-branches=count", "--show-expansions", "--show-instantiations=false"]
    subprocess.run(["llvm-cov-19", "show", *subject, *show, "-o", annotated], check=True)

    summary = subprocess.check_output(["llvm-cov-19", "export", *subject, "--summary-only"])
    data = json.loads(summary)["data"][0]
    taken: Counter[str] = Counter()
    total: Counter[str] = Counter()
    for file in data["files"]:
        path = Path(file["filename"]).resolve().relative_to(SOURCES.parent)
        folder = "/".join(path.parts[:2])
        taken[folder] += file["summary"]["branches"]["covered"]
        total[folder] += file["summary"]["branches"]["count"]
    rows = [(folder, taken[folder], total[folder]) for folder in sorted(+total)]
    rows.append(("libcairn", sum(taken.values()), sum(total.values())))

    print(f"\n{'Folder':<16}{'Taken':>8}{'Branches':>10}")
    for name, some, every in rows:
        print(f"{name:<16}{some:>8}{every:>10}{100 * some / every:>8.1f}%")
    print(f"\nLines: {data['totals']['lines']['percent']:.1f}%. Annotated files: {annotated}")
    return 100 * rows[-1][1] >= REQUIRED_PERCENT * rows[-1][2]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path)
    parser.add_argument("--jobs", type=int, default=1)
    arguments = parser.parse_args()
    build = arguments.build.resolve()
    if not report(build, run_tests(build, arguments.jobs)):
        sys.exit(f"The tests take less than {REQUIRED_PERCENT}% of the branches.")


if __name__ == "__main__":
    main()
