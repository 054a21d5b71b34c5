"""Reports which branches of libcairn the tests took, from the profiles of `make coverage`.

The counts are llvm-cov's, with no file or line left out.
"""

import argparse
import json
import shutil
import subprocess
import sys
from collections import Counter
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
REQUIRED_PERCENT = 90


def report(build: Path) -> bool:
    """Prints the table, writes the annotated files, and says whether enough is covered."""
    profile = build / "tests.profdata"
    subprocess.run(["llvm-profdata-19", "merge", build / "profiles", "-o", profile], check=True)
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
        path = Path(file["filename"]).resolve().relative_to(ROOT)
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
    if not report(parser.parse_args().build.resolve()):
        sys.exit(f"The tests take less than {REQUIRED_PERCENT}% of the branches.")


if __name__ == "__main__":
    main()
