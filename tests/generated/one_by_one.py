"""Compiles many generated programs into one binary, and checks each in a process of its own."""

import argparse
import json
import os
import shlex
import shutil
import subprocess
import tempfile
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from campaign import parser_for, reported_line
from statements import Line

COMPILE_TIMEOUT = 170
RUN_TIMEOUT = 20
RACE_STATUS = 66


class Outcome(NamedTuple):
    output: str
    reports: set[frozenset[int]] | None  # The lines that each one joins. None if the run was not checked.


@dataclass
class Case:
    """`lines` define program_SEED(). Line numbers are those of the file that holds this program alone."""

    seed: int
    lines: list[Line]
    flags: tuple[str, ...]
    has_race: bool
    expectation: list[str]
    judge: Callable[[Outcome], Iterable[str]]
    environment: dict[str, str] = field(default_factory=dict)


def line_numbers(lines: Sequence[Line]) -> dict[object, int]:
    """The first line of each statement. The prelude's #include is line 1."""
    return {line.statement: number for number, line in reversed(list(enumerate(lines, 2)))}


def show(pairs: Iterable[frozenset[int]]) -> str:
    return ", ".join(f"{low} with {high}" for low, high in sorted((min(pair), max(pair)) for pair in pairs))


def source_of(cases: Sequence[Case], prelude: Path) -> str:
    lines = [
        f'#include "{prelude.name}"',
        *(line.text for case in cases for line in case.lines),
        "int main(int argc, char **argv) {",
        f"  switch (argc > 1 ? atoi(argv[1]) : {cases[0].seed}) {{",
        *(f"    case {case.seed}: program_{case.seed}(); return 0;" for case in cases),
        "  }",
        "  return 2;",
        "}",
    ]
    return "".join(line + "\n" for line in lines)


class Binary:
    def __init__(self, cases: Sequence[Case], prelude: Path, flags: Sequence[str], directory: Path) -> None:
        self.source, self.path = directory / "programs.c", directory / "programs"
        self.source.write_text(source_of(cases, prelude))
        self.lines_before, total = {}, 0
        for case in cases:
            self.lines_before[case.seed], total = total, total + len(case.lines)
        command: list[str | Path] = ["spawnsan-cc", "-w", "-I", prelude.parent, self.source, "-o", self.path]
        subprocess.run([*command, *flags], check=True, timeout=COMPILE_TIMEOUT)

    def faults(self, case: Case, checks: bool) -> Iterator[str]:
        report_file = self.path.with_suffix(".json")
        report_file.unlink(missing_ok=True)
        checker: list[str | Path] = ["spawnsan", "check", "--json", report_file, "--"] if checks else []
        # `timeout` ends the checked program too, and not only the checker.
        command = ["timeout", "--kill-after=5", str(RUN_TIMEOUT), *checker, self.path, str(case.seed)]
        ran = subprocess.run(command, capture_output=True, text=True, env=os.environ | case.environment)

        reports = None
        if checks and report_file.exists():
            report = json.loads(report_file.read_text())
            if report["verdict"] == "incomplete":
                yield f"incomplete: {' '.join(report['warnings'])}"
                return
            reports = {self.lines_of(race, case) for race in report["races"]}
        if ran.returncode != (RACE_STATUS if reports else 0):
            yield f"exit status {ran.returncode}: {ran.stderr[-500:]}"
        else:
            yield from case.judge(Outcome(ran.stdout, reports))

    def lines_of(self, race: Any, case: Case) -> frozenset[int]:
        lines = (reported_line(race[which], race["object"], self.source) for which in ("first", "second"))
        return frozenset(line - self.lines_before[case.seed] for line in lines)


def save(case: Case, prelude: Path, flags: Sequence[str], faults: Sequence[str], directory: Path) -> Path:
    directory.mkdir(parents=True, exist_ok=True)
    shutil.copy(prelude, directory)
    path = directory / f"program_{case.seed}{flags[0]}.c"
    settings = "".join(f"{name}={value} " for name, value in case.environment.items())
    notes = [
        f"spawnsan-cc -w {shlex.join(flags)} {path.name} && {settings}spawnsan check -- ./a.out",
        *(f"Expected: {line}" for line in case.expectation),
        *(f"Fault: {line}" for fault in faults for line in fault.splitlines()),
    ]
    path.write_text(source_of([case], prelude) + "".join(f"// {note}\n" for note in notes))
    return path


def parser_with_options(description: str | None) -> argparse.ArgumentParser:
    parser = parser_for(description)
    parser.add_argument("--count", type=int, default=100, help="how many programs")
    parser.add_argument("--batch", type=int, default=200, help="how many programs share a file, at most")
    parser.add_argument("--levels", default="0,2", help="the -O levels (default: %(default)s)")
    parser.add_argument("--flags", default="", help="more compiler flags, as in --flags=-g")
    parser.add_argument("--no-check", action="store_true", help="run race-free programs in parallel, unchecked")
    parser.add_argument("--save", type=Path, help="where programs with a mismatch go (default: a new directory)")
    return parser


def names_from(known: Iterable[str]) -> Callable[[str], list[str]]:
    """The type of an option that takes names with commas between them."""

    def parse(text: str) -> list[str]:
        if unknown := set(text.split(",")).difference(known):
            raise argparse.ArgumentTypeError(f"unknown: {', '.join(sorted(unknown))}; choose from {', '.join(known)}")
        return text.split(",")

    return parse


def compare(options: argparse.Namespace, prelude: Path, generate: Callable[[int], Case]) -> int:
    """Returns the exit status."""
    seeds = range(options.first, options.first + options.count)
    mode = ["-fspawnsan=parallel"] if options.no_check else []
    tally = Counter[str]()
    with tempfile.TemporaryDirectory() as scratch:
        for start in range(0, len(seeds), options.batch):
            batch = [generate(seed) for seed in seeds[start : start + options.batch]]
            tally["racy"] += sum(case.has_race for case in batch)
            for own_flags in sorted({case.flags for case in batch}):
                cases = [case for case in batch if case.flags == own_flags]
                for level in options.levels.split(","):
                    flags = [f"-O{level}", *own_flags, *mode, *shlex.split(options.flags)]
                    binary = Binary(cases, prelude, flags, Path(scratch))
                    for case in cases:
                        if faults := list(binary.faults(case, checks=not options.no_check)):
                            options.save = options.save or Path(tempfile.mkdtemp(prefix="spawnsan-generated-"))
                            path = save(case, prelude, flags, faults, options.save)
                            print(*(f"{path}: {fault}" for fault in faults), sep="\n", flush=True)
                            tally["mismatches"] += 1
    print(f"{len(seeds)} programs, {tally['racy']} with races, {tally['mismatches']} runs with a mismatch")
    return 1 if tally["mismatches"] else 0
