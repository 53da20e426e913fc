#!/usr/bin/env python3
"""Generates teams that share out a few loops over one or two arrays, and compares their reports with brute force.

The loops are those whose checks take a short cut: independent chunks and simd loops, nowait series, nests with two
strides, pointers stepped as integers, lines that repeat each other, gathers, batches and atomics. In some programs
they are the taskloops of one block. All accesses that race are left out, except for at most one, so most programs are
near misses.
"""

import sys
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import combinations, product
from pathlib import Path
from random import Random
from typing import NamedTuple

from one_by_one import Case, Outcome, compare, line_numbers, parser_with_options, show
from openmp.cases import to_drop
from statements import Line

SIZE = 1024
APART = 500  # Stands for the start of a second array.


@dataclass(eq=False)
class Access:
    """To element `pitch * i + offset` of a pointer, plus what its nest adds."""

    pointer: str
    pitch: int
    offset: int
    writes: bool
    is_atomic: bool = False
    only_in: int | None = None  # An iteration.
    is_gathered: bool = False  # Through a table of indices.


@dataclass
class Nest:
    """Serial loops inside an iteration, as (count, stride) from the outside in."""

    loops: list[tuple[int, int]]
    accesses: list[Access]
    form: str = "indexed"  # Or "stepped" or "simd", with one loop.


class Loop(NamedTuple):
    trips: int
    schedule: str
    nowait: bool
    nests: list[Nest]


class Event(NamedTuple):
    access: Access
    phase: int
    strand: tuple[object, int]  # Static loops of one length share theirs.
    lane: tuple[int, int] | None  # The simd loop, and its iteration.

    def races_with(self, later: "Event") -> bool:
        one, other = self.access, later.access
        if not (one.writes or other.writes) or (one.is_atomic and other.is_atomic) or self.phase != later.phase:
            return False
        if self.strand != later.strand:
            return True
        # A simd loop here reads and then writes. Lanes keep to that order, so only an earlier lane's write races.
        share_loop = self.lane and later.lane and self.lane[0] == later.lane[0]
        return bool(share_loop and self.lane != later.lane and one.writes)


class Program:
    def __init__(self, random: Random) -> None:
        self.random = random
        self.pitch = random.choice([1, 1, 2, 8, 24])
        self.trips = random.choice([3, 5, 9, 12])
        span = self.pitch * self.trips
        self.starts = {"a": 0, "b": random.choice([0, 1, span - 1, span, APART, APART])}
        self.has_atomics = random.random() < 0.2
        self.block = random.choice([None, None, None, "single", "master"])
        self.loops = [self.loop() for _ in range(random.choice([1, 1, 1, 2, 3, 4]))]

    def loop(self) -> Loop:
        trips = self.trips if self.random.random() < 0.85 else self.trips - 1
        schedule = self.random.choice(["num_tasks(1)", "num_tasks(2)", "grainsize(2)"] if self.block else
                                      ["static"] * 5 + ["guided"])
        nowait = self.random.random() < (0.3 if self.block else 0.7)
        return Loop(trips, schedule, nowait, [self.nest() for _ in range(self.random.randint(1, 2))])

    def access(self, spread: int) -> Access:
        pick = self.random.choice
        pitch = pick([self.pitch] * 4 + [0])
        offset = self.random.randrange(spread) + pick([0] * 5 + [self.pitch])
        only_in = self.random.randrange(self.trips) if self.random.random() < (0.1 if pitch else 0.5) else None
        return Access(pick("ab"), pitch, offset, pick([False, False, True]), only_in=only_in,
                      is_gathered=self.random.random() < 0.25)

    def nest(self) -> Nest:
        pick = self.random.choice
        form = pick(["few", "few", "many", "planes", "stepped", "simd"] if self.pitch >= 8 else ["few", "few", "many"])
        if form in ("few", "many"):
            accesses = [self.access(min(self.pitch, 6)) for _ in range(pick([1, 2]) if form == "few" else 30)]
            for access in accesses:
                access.is_atomic = self.has_atomics and form == "few" and pick([True, True, False])
                access.only_in = access.only_in if form == "few" else None
            return Nest([], accesses)
        first = self.access(2)
        first.only_in = None
        again = [Access(first.pointer, first.pitch, self.random.randrange(2), pick([False, True])) for _ in range(2)]
        if form == "planes":
            return Nest([(pick([2, 9]), 0), (pick([2, 3]), pick([2, 3])), (pick([2, 3]), 8)], [first, *again])
        if form == "stepped":
            return Nest([(pick([3, 4, 5]), 2)], [first, *again], form)
        first.writes, again[0].writes, again[0].pointer = False, True, pick("ab")
        return Nest([(pick([4, 7]), 1)], [first, again[0]], form)

    def accesses(self) -> list[Access]:
        return [access for loop in self.loops for nest in loop.nests for access in nest.accesses]

    def events(self, dropped: set[object]) -> Iterator[tuple[int, Event]]:
        """With their elements, in serial order."""
        phase = 0
        for loop in self.loops:
            for i, nest in product(range(loop.trips), loop.nests):
                strand = loop.trips if loop.schedule == "static" else (loop.schedule, id(loop)), i
                for indices, access in product(product(*(range(count) for count, _ in nest.loops)), nest.accesses):
                    if access in dropped or access.only_in not in (None, i):
                        continue
                    inner = sum(index * stride for index, (_, stride) in zip(indices, nest.loops))
                    lane = (id(nest), indices[0]) if nest.form == "simd" else None
                    element = self.starts[access.pointer] + access.pitch * i + access.offset + inner
                    yield element, Event(access, phase, strand, lane)
            phase += not loop.nowait

    def races(self, dropped: set[object]) -> set[frozenset[tuple[Access, Access]]]:
        """The pairs that race, for each element on which any do."""
        history: defaultdict[int, dict[Event, None]] = defaultdict(dict)
        for element, event in self.events(dropped):
            assert element < SIZE
            history[element][event] = None
        by_element = (
            frozenset((one.access, other.access) for one, other in combinations(events, 2) if one.races_with(other))
            for events in history.values()
        )
        return {pairs for pairs in by_element if pairs}


def lines_of(nest: Nest, dropped: set[object]) -> Iterator[Line]:
    heads = [f"for (long j{depth} = 0; j{depth} < {count} + zero; j{depth}++)" for depth, (count, _) in
             enumerate(nest.loops)]
    inner = "".join(f" + {stride} * j{depth}" for depth, (_, stride) in enumerate(nest.loops))
    if nest.form == "simd":
        yield Line("#pragma omp simd")
    if nest.form == "stepped":
        (count, stride), first = nest.loops[0], nest.accesses[0]
        heads = [f"for (u64 *p = {first.pointer} + {first.pitch} * i, j = 0; j < {count} + zero; j++,",
                 f"p = (u64 *)((unsigned long)p + {8 * stride} + zero))"]
    yield Line(" ".join([*heads, "{"]))
    for access in nest.accesses:
        if access in dropped:
            continue
        index = f"{access.pitch} * i + {access.offset}{inner}"
        place = f"{access.pointer}[same[{index}]]" if access.is_gathered else f"{access.pointer}[{index}]"
        place = f"p[{access.offset}]" if nest.form == "stepped" else place
        text = f"{place} = i;" if access.writes else f"{{ u64 seen = {place}; }}"
        if access.is_atomic:
            text = f"__atomic_store_n(&{place}, i, 0);" if access.writes else f"__atomic_load_n(&{place}, 0);"
        yield Line(text if access.only_in is None else f"if (i == {access.only_in}) {text}", access)
    yield Line("}")


def generate(seed: int) -> Case:
    random = Random(seed)
    program = Program(random)
    dropped = to_drop(program.accesses(), set().union(*program.races(set())), random.random() < 0.6, random)

    lines = [Line(f"static NOINLINE void body_{seed}(u64 *a, u64 *b, const int *same, long zero) {{"),
             Line("#pragma omp parallel firstprivate(a, b, same, zero)"),
             Line(f"#pragma omp {program.block}" if program.block else ""), Line("{")]
    for loop, follows_wait in zip(program.loops, [True, *(not each.nowait for each in program.loops)]):
        if program.block:
            lines.append(Line(f"#pragma omp taskloop {loop.schedule}{' nogroup' * loop.nowait}"))
        else:
            lines.append(Line(f"#pragma omp for schedule({loop.schedule}){' nowait' * loop.nowait}"))
        lines.append(Line(f"for (long i = 0; i < {loop.trips} + zero; i++) {{"))
        lines += [*(line for nest in loop.nests for line in lines_of(nest, dropped)), Line("}")]
        # A loop's own group does not wait for earlier loops.
        if program.block and not loop.nowait and not follows_wait:
            lines.append(Line("#pragma omp taskwait"))
    second = "other" if program.starts["b"] == APART else f"all + {program.starts['b']}"
    lines += [Line("}}"), Line(f"static void program_{seed}(void) {{ static u64 all[{SIZE}], other[{SIZE}];"),
              Line(f"static int same[{SIZE}]; for (int i = 0; i < {SIZE}; i++) same[i] = i; volatile long zero = 0;"),
              Line(f"body_{seed}(all + zero, {second} + zero, same + zero, zero); }}")]
    numbers = line_numbers(lines)
    races = {frozenset(frozenset(numbers[each] for each in pair) for pair in pairs) for pairs in program.races(dropped)}

    def judge(outcome: Outcome) -> Iterator[str]:
        if outcome.reports is None:
            return
        if false := outcome.reports.difference(*races):
            yield f"false race between lines {show(false)}"
        missed = (pairs for pairs in races if outcome.reports.isdisjoint(pairs))
        yield from sorted(f"missed race between lines {show(pairs)}" for pairs in missed)

    expectation = sorted(f"a race between lines {show(pairs)}" for pairs in races) or ["clean"]
    return Case(seed, lines, ("-fopenmp",), bool(races), expectation, judge)


if __name__ == "__main__":
    sys.exit(compare(parser_with_options(__doc__).parse_args(), Path(__file__).with_name("prelude.h"), generate))
