"""Builds witness.c for each compiler and processor, and checks that all write the same bytes."""

import argparse
import difflib
import json
import os
import subprocess
import sys
from pathlib import Path

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[1]
GOLDEN = ROOT / "tests/golden"
DATA = Path(os.environ.get("CAIRN_TEST_DATA", ROOT.parent / "shared/data")) / "flecs-script"


def cross(system, processor, compiler):
    return [
        f"-DCMAKE_SYSTEM_NAME={system}",
        f"-DCMAKE_SYSTEM_PROCESSOR={processor}",
        f"-DCMAKE_C_COMPILER={compiler}",
        "-DCMAKE_EXE_LINKER_FLAGS=-static",
    ]


# Name: CMake's options, the compiler's, what runs the program, and a hash kernel that it must use.
TARGETS = {
    "gcc-O3": (["-DCMAKE_C_COMPILER=gcc"], "-O3 -march=native", [], "portable"),
    "gcc-O0": (["-DCMAKE_C_COMPILER=gcc"], "-O0", [], "portable"),
    "clang-O3": (["-DCMAKE_C_COMPILER=clang-19"], "-O3 -march=native", [], "portable"),
    "clang-O0": (["-DCMAKE_C_COMPILER=clang-19"], "-O0", [], "portable"),
    "x86": (cross("Linux", "i686", "i686-linux-gnu-gcc"), "-O2", ["qemu-i386"], "portable"),
    "aarch64": (
        cross("Linux", "aarch64", "aarch64-linux-gnu-gcc"),
        "-O2",
        ["qemu-aarch64", "-cpu", "neoverse-n1"],
        "ARMv8 SHA-2",
    ),
    "windows": (cross("Windows", "AMD64", "x86_64-w64-mingw32-gcc"), "-O2", ["wine"], "portable"),
}


def build(name, folder, jobs):
    options, flags, runner, _ = TARGETS[name]
    quiet = ["--log-level=WARNING", "--no-warn-unused-cli", "-DCMAKE_RULE_MESSAGES=OFF", "-DCMAKE_TARGET_MESSAGES=OFF"]
    configure = ["cmake", "-S", HERE, "-B", folder, "-DCAIRN_WERROR=ON", f"-DCMAKE_C_FLAGS={flags}"]
    subprocess.run(configure + quiet + options, check=True)
    subprocess.run(["cmake", "--build", folder, "--parallel", jobs], check=True)
    return [*runner, folder / ("witness.exe" if name == "windows" else "witness")]


def testify(command, *arguments):
    result = subprocess.run([*command, GOLDEN, *arguments], capture_output=True, encoding="utf-8")
    if result.returncode:
        sys.exit(f"{command[-1]} failed:\n{result.stderr}")
    kernels = [line[8:] for line in result.stderr.splitlines() if line.startswith("kernel: ")]
    return result.stdout.splitlines(), kernels


def require_same(expected, found, name):
    if expected != found:
        difference = difflib.unified_diff(expected, found, "expected", name, lineterm="", n=2)
        sys.exit("\n".join(list(difference)[:60]))


def check_golden(command, name):
    lines, kernels = testify(command)
    require_same((GOLDEN / "witness.txt").read_text().splitlines(), lines, name)
    return kernels


def list_scripts(path):
    """Writes the files of one world to each line."""
    worlds = [[GOLDEN / "scene.flecs"]]
    worlds += [[ROOT / "examples/scene/types.flecs", ROOT / "examples/scene/harbour.flecs"]]
    if DATA.exists():
        cases = json.loads((DATA / "cases.json").read_text())
        worlds += [[DATA / file for file in case["files"]] for case in cases]
    else:
        print(f"skipped: the scripts of {DATA}, which is not there")
    path.write_text("".join("\t".join(map(str, files)) + "\n" for files in worlds))
    return len(worlds)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", help="check this program against the golden file, and no more")
    parser.add_argument("--build", type=Path, default=ROOT / "build/portable")
    parser.add_argument("--jobs", default="2")
    parser.add_argument("targets", nargs="*", help=f"of {', '.join(TARGETS)}; all by default")
    arguments = parser.parse_args()
    if arguments.only:
        print("kernels:", ", ".join(check_golden([arguments.only], arguments.only)))
        return

    folder = arguments.build.resolve()
    folder.mkdir(parents=True, exist_ok=True)
    os.environ.update(WINEPREFIX=str(folder / "wine"), WINEDEBUG="-all")
    os.environ.update(WINEDLLOVERRIDES="mscoree=;mshtml=")
    count = list_scripts(folder / "scripts.txt")
    first = None
    for name in arguments.targets or TARGETS:
        command = build(name, folder / name, arguments.jobs)
        kernels = check_golden(command, name)
        if TARGETS[name][3] not in kernels:
            sys.exit(f"{name} did not use the kernel {TARGETS[name][3]}")
        lines, _ = testify(command, folder / "scripts.txt")
        first = first or lines
        require_same(first, lines, name)
        print(f"{name}: the same bytes, for {count} scripts too. Kernels: {', '.join(kernels)}")


if __name__ == "__main__":
    main()
