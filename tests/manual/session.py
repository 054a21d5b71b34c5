"""Follows a page as its reader would: writes its files and types its commands, in one shell."""

import os
import re
import shlex
import signal
import subprocess
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[1]
PATIENCE = 300
SKIPPED = 77
WILDCARD = re.compile(r"(?<!\.)\.\.\.(?!\.)")


class Skipped(Exception):
    pass


@dataclass
class Step:
    line: int
    command: str
    shown: str | None = None  # What the page says that it prints, if it says.

    def fault(self, status, printed):
        """A command may find a difference or refuse only where the page shows it doing so."""
        if status not in ((0, 1, 2) if self.shown else (0,)):
            return f"`{self.command}` exits {status}:\n{printed}"
        pattern = ".*".join(map(re.escape, WILDCARD.split(self.shown or "")))
        trimmed = "".join(line.rstrip() + "\n" for line in printed.splitlines())
        if self.shown is not None and not re.fullmatch(pattern, trimmed, re.DOTALL):
            return f"`{self.command}` prints:\n{printed}"
        return None


def steps_of(block):
    def write(file):
        return f"printf %s {shlex.quote(block.code)} >{shlex.quote(file)}"

    if block.file:
        return [Step(block.line, write(block.file))]
    if block.language == "flecs":
        return [Step(block.line, write("block.flecs") + "; cairn snapshot block.flecs")]
    lines = re.findall(r"(?:.*\\\n)*.*\n", block.code)
    if block.language == "sh":
        return [Step(block.line, line.strip()) for line in lines if line.strip()]
    steps = []
    for line in lines if block.language == "console" else []:
        if line.startswith("$ "):
            steps.append(Step(block.line, line[2:].strip(), ""))
        elif steps:
            steps[-1].shown += line
        else:
            return [Step(block.line, "echo 'A session starts with a command.'; false")]
    return steps


def environment(home):
    return {
        "PATH": f"{os.environ['PROGRAMS']}:{os.environ['PATH']}",
        "HOME": str(home),
        "ROOT": str(ROOT),
        "LC_ALL": "C",
        # A sanitizer's default status is 1, which would pass for a finding.
        "ASAN_OPTIONS": "exitcode=99",
        "UBSAN_OPTIONS": "exitcode=99",
        "GIT_CONFIG_NOSYSTEM": "1",
        # No page reaches a real bucket.
        "AWS_ENDPOINT_URL": "http://127.0.0.1:0",
    }


def faults_in(steps, setting, home):
    """Gives (line, fault) for each. `setting` is the text of the page's file in sessions/."""
    steps = [Step(1, "before"), *steps, Step(1, "after")]
    script = (HERE / "session.sh").read_text() + setting
    script += "".join(f"step {i} {shlex.quote(step.command)}\n" for i, step in enumerate(steps))
    (home / "work").mkdir()
    (home / "script").write_text(script, encoding="utf-8")
    with subprocess.Popen(
        ["bash", str(home / "script")],
        cwd=home / "work",
        env=environment(home),
        stdin=subprocess.DEVNULL,
        start_new_session=True,
    ) as shell:
        try:
            if shell.wait(PATIENCE) == SKIPPED:
                raise Skipped((home / "0.printed").read_text().strip())
        finally:
            with suppress(ProcessLookupError):
                os.killpg(shell.pid, signal.SIGKILL)

    faults = []
    for i, step in enumerate(steps):
        printed = (home / f"{i}.printed").read_text(encoding="utf-8", errors="replace")
        if not (home / f"{i}.status").exists():
            return [*faults, (step.line, f"`{step.command}` ends the session:\n{printed}")]
        if fault := step.fault(int((home / f"{i}.status").read_text()), printed):
            faults.append((step.line, fault))
    return faults
