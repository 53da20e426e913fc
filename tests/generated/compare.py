#!/usr/bin/env python3
"""Generates Cilk programs, compiles and runs them, and compares the outcome with brute force.

Every report must join two lines that race, and name their object. Every byte that races needs a report.
Every program must print what its serial run does. To look at a failure: --first SEED --count 1 --keep DIR.
"""

import argparse
import json
import shlex
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Sequence
from itertools import chain, zip_longest
from pathlib import Path
from typing import Any

from campaign import parser_for, reported_line
from programs import CXX_FAMILIES, FAMILIES, Program, families_for, generate, pack
from statements import Line

TIMEOUT = 170


class Batch:
    def __init__(self, programs: Sequence[Program], directory: Path, is_cxx: bool = False) -> None:
        self.programs = programs
        self.lines = [Line(""), *pack(programs)]
        self.source = directory / f"programs_{programs[0].seed}.{'cpp' if is_cxx else 'c'}"
        self.driver = "spawnsan-c++" if is_cxx else "spawnsan-cc"
        self.binary = self.source.with_suffix("")
        self.source.write_text("".join(line.text + "\n" for line in self.lines[1:]))

    def build(self, flags: Sequence[str]) -> None:
        compiler: list[str | Path] = [self.driver, "-w", "-I", Path(__file__).parent, self.source, "-o", self.binary]
        subprocess.run([*compiler, *flags], check=True, timeout=TIMEOUT)

    def faults(self, checks: bool) -> Iterator[str]:
        binary, report = self.binary, self.source.with_suffix(".json")
        command: list[str | Path] = ["spawnsan", "check", "--json", report, "--", binary] if checks else [binary]
        ran = subprocess.run(command, capture_output=True, text=True, timeout=TIMEOUT)

        if ran.returncode != (66 if any(program.races for program in self.programs) else 0):
            yield f"exit status {ran.returncode}: {ran.stderr[-500:]}"
        for expected, printed in zip_longest((program.output for program in self.programs), ran.stdout.splitlines()):
            if printed != expected:
                yield f"printed '{printed}', not '{expected}'"
        if checks:
            yield from self.faults_in(json.loads(report.read_text())["races"])

    def faults_in(self, reports: Sequence[Any]) -> Iterator[str]:
        objects = {pair: set[str]() for program in self.programs for race in program.races for pair in race.pairs}
        for program in self.programs:
            for race in program.races:
                for pair in race.pairs:
                    objects[pair].add(race.name)

        reported = set()
        for report in reports:
            first, second = (reported_line(report[side], report["object"], self.source) for side in ("first", "second"))
            pair = self.lines[first].statement, self.lines[second].statement
            reported.add(frozenset(pair))
            declaration = self.lines[report["object"].get("line", 0)].text
            if pair not in objects:
                yield f"false race between lines {first} and {second}, on: {declaration.strip()}"
            elif not any(name in declaration for name in objects[pair]):
                yield f"lines {first} and {second} race on {objects[pair]}, not on {report['object']}"

        numbers = {line.statement: number for number, line in reversed(list(enumerate(self.lines)))}
        for program in self.programs:
            for race in program.races:
                if reported.isdisjoint(map(frozenset, race.pairs)):
                    lines = sorted((numbers[first], numbers[second]) for first, second in race.pairs)
                    yield f"missed race on {race.name} between lines {lines}"


def parse_options() -> argparse.Namespace:
    parser = parser_for(__doc__)
    parser.add_argument("--count", type=int, default=100, help="how many programs")
    parser.add_argument("--batch", type=int, default=50, help="how many programs share a file")
    parser.add_argument("--family", choices=FAMILIES, help="only programs of this kind")
    parser.add_argument("--cxx", action="store_true", help="write C++, which adds the family 'exits'")
    parser.add_argument("--race-free", action="store_true", help="only programs that print the same in any schedule")
    parser.add_argument("--no-check", action="store_true", help="run them directly; implies --race-free")
    parser.add_argument("--runs", type=int, default=1, help="how often to run each binary")
    parser.add_argument("--levels", default="0,2", help="the -O levels (default: %(default)s)")
    parser.add_argument("--flags", default="", help="more compiler flags, as in --flags=-fspawnsan=serial")
    parser.add_argument("--keep", type=Path, help="an existing directory in which to leave the files")
    return parser.parse_args()


def main() -> int:
    options = parse_options()
    is_cxx = options.cxx or options.family in CXX_FAMILIES
    families = [options.family] if options.family else families_for(is_cxx)
    seeds = range(options.first, options.first + options.count)
    racy = faults = 0
    with tempfile.TemporaryDirectory() as scratch:
        for start in range(0, len(seeds), options.batch):
            programs = [
                generate(seed, families, options.race_free or options.no_check)
                for seed in seeds[start : start + options.batch]
            ]
            racy += sum(bool(program.races) for program in programs)
            batch = Batch(programs, options.keep or Path(scratch), is_cxx)
            for level in options.levels.split(","):
                batch.build([f"-O{level}", *shlex.split(options.flags)])
                for fault in chain.from_iterable(batch.faults(not options.no_check) for _ in range(options.runs)):
                    print(f"{batch.source.name} at -O{level}: {fault}", flush=True)
                    faults += 1
    print(f"{len(seeds)} programs, {racy} with races, {faults} faults")
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
