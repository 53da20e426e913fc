"""Makes a program from a seed, and judges a run of it by the oracle."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import count
from random import Random

from doubts.c_text import Text, accesses_of, is_recorded_without_index
from doubts.language import CILK_SHAPES, CILK_WORKERS, DEFAULT_TEAM, Program
from doubts.oracle import Event, Exploration, Race, TooManyStates
from doubts.patterns import ONLY_IN, Patterns
from one_by_one import Case, Outcome, line_numbers, show

MOST_STATES = 3000  # A larger program is thrown away.


def compose(random: Random, seed: int, names: Sequence[str], shape: str, is_faulty: bool) -> Program:
    units = 2 if len(names) > 1 else random.choice([2, 3, 3])
    workers = random.choice([2, 3, DEFAULT_TEAM])
    program = Program(shape, units, CILK_WORKERS if shape in CILK_SHAPES else units if shape == "team" else workers, [])
    numbers, faulty = count(), random.randrange(len(names))
    patterns = Patterns(random, lambda stem: f"{stem}_{seed}_{next(numbers)}", program)
    for position, name in enumerate(names):
        patterns.is_faulty = is_faulty and position == faulty
        program.body = [*program.body, *getattr(patterns, name)()]
    return program


def fits(pattern: str, shapes: Sequence[str]) -> list[str]:
    return [shape for shape in shapes if shape in ONLY_IN.get(pattern, shapes)]


def explore(seed: int, patterns: Sequence[str], shapes: Sequence[str], race_free: bool) -> Exploration:
    """One pattern, or two in a row, so that the chains of one can hide the fault of the other."""
    random = Random(seed)
    first = random.choice([pattern for pattern in patterns if fits(pattern, shapes)])
    is_faulty = not race_free and random.random() < 0.55
    while True:
        shape = random.choice(fits(first, shapes))
        names = [first, random.choice([pattern for pattern in patterns if fits(pattern, [shape])])]
        names = random.sample(names, 2) if random.random() < 0.3 else [first]
        try:
            exploration = Exploration(compose(random, seed, names, shape, is_faulty), most_states=MOST_STATES)
        except TooManyStates:
            continue
        assert is_faulty or not exploration.races, f"seed {seed}: a correct form of {names} races"
        if not exploration.can_hang():
            return exploration


def recorded_as(event: Event) -> Event:
    return event._replace(index=0) if is_recorded_without_index(event.access.place) else event


def cell_of(race: Race) -> str:
    _, access, index = next(iter(race))
    variable = access.place.variable
    return f"worker {index}'s {variable.name}" if variable.owner else f"{variable.name}[{index}]"


class Judge:
    def __init__(self, exploration: Exploration, seed: int) -> None:
        self.exploration = exploration
        self.lines = Text(exploration.program, seed).lines()
        self.numbers = line_numbers(self.lines)

    def lines_by_cell(self, races: set[Race]) -> dict[str, set[frozenset[int]]]:
        cells = defaultdict(set)
        for race in races:
            cells[cell_of(race)].add(frozenset(self.numbers[event.access] for event in race))
        return dict(sorted(cells.items()))

    def __call__(self, outcome: Outcome) -> Iterator[str]:
        program = self.exploration.program
        accesses, addresses = accesses_of(program), {}
        for line in outcome.output.removesuffix("end\n").splitlines():
            unit, number, index, address = map(int, line.split())
            addresses[Event(unit, accesses[number], index)] = address
        if not outcome.output.endswith("end\n"):
            yield "the record of the run is cut short"
        if any(self.faults(self.exploration, addresses, outcome.reports)):
            yield from self.faults(Exploration(program, preempts=True), addresses, outcome.reports)

    def faults(
        self, allowed: Exploration, addresses: dict[Event, int], reports: set[frozenset[int]] | None
    ) -> Iterator[str]:
        """A race that only another race can lead to is `allowed`, but need not be found."""
        possible = set(map(recorded_as, allowed.events))
        for unit, access, index in (event for event in addresses if event not in possible):
            yield f"in no schedule does unit {unit} run line {self.numbers[access]} with subscript {index}"
        if reports is None:
            return

        real = self.lines_by_cell(allowed.races)
        if false := reports.difference(*real.values()):
            yield f"false race between lines {show(false)}"

        def has_run(race: Race) -> bool:
            used = {addresses.get(recorded_as(event)) for event in race}
            return len(used) == 1 and None not in used

        for cell, pairs in self.lines_by_cell(set(filter(has_run, self.exploration.races))).items():
            if reports.isdisjoint(real[cell]):
                yield f"missed race on {cell} between lines {show(pairs)}, whose accesses both ran"


def generate(seed: int, patterns: Sequence[str], shapes: Sequence[str], race_free: bool) -> Case:
    exploration = explore(seed, patterns, shapes, race_free)
    judge = Judge(exploration, seed)
    cells = judge.lines_by_cell(exploration.races)
    expectation = [f"some schedule races on {cell} between lines {show(pairs)}" for cell, pairs in cells.items()]
    flags = () if exploration.program.shape in CILK_SHAPES else ("-fopenmp",)
    environment = {"OMP_NUM_THREADS": str(DEFAULT_TEAM), "CILK_NWORKERS": str(CILK_WORKERS)}
    return Case(seed, judge.lines, flags, bool(cells), expectation or ["clean"], judge, environment)
