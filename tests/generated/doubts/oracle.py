"""Finds the races of a program in all of its schedules and dealings.

It visits every state that interleaving the workers can reach. Happens-before is C11's, with release sequences as C++20
narrowed them. A load always sees the latest store: the stale values that weak orders allow are not explored.

In place of vector clocks, each worker and each atomic holds a bit set of the accesses that happen before it. A repeated
access takes over its bit, so a spin loop has finitely many states.
"""

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cache
from types import CodeType
from typing import NamedTuple

from doubts.language import (
    ACQUIRING,
    CELLS,
    CILK_SHAPES,
    RELEASING,
    Access,
    Block,
    Fence,
    Give,
    If,
    Let,
    Program,
    Step,
    Take,
    Until,
    Variable,
    registers,
)

PROLOGUE = CELLS - 1  # What `unit` is there.


class TooManyStates(Exception):
    pass


class Event(NamedTuple):
    unit: int
    access: Access
    index: int


Race = frozenset[Event]  # One event, if two workers run it under the same unit number.


class Jump(NamedTuple):
    unless: str
    target: int


class Worker(NamedTuple):
    position: int
    registers: tuple[int, ...]
    known: int = 0  # The accesses that happen before its next step.
    fenced: int = 0  # Those that its last release fence covers.
    pending: int = 0  # Those that its next acquire fence will add.


class State(NamedTuple):
    workers: tuple[Worker, ...]
    undealt: frozenset[int]
    values: tuple[int, ...]
    released: tuple[int, ...]  # For each cell, the accesses that acquiring its value makes known.
    performed: int


@cache
def compiled(expression: str) -> CodeType:
    return compile(expression, expression, "eval")


def flatten(block: Block, code: list[Step | Jump]) -> None:
    for step in block:
        start = len(code)
        if isinstance(step, Until):
            flatten(step.body, code)
            code.append(Jump(step.condition, start))
        elif isinstance(step, If):
            code.append(step)
            flatten(step.body, code)
            code[start] = Jump(step.condition, len(code))
        else:
            code.append(step)


class Exploration:
    """Unless `preempts`, workers take turns only at atomics, locks and the ends of loops.

    That loses nothing until a plain access races on a variable whose value the program uses. What else can follow from
    such a race, as from two members that draw the same ticket, is found with `preempts`.
    """

    def __init__(self, program: Program, preempts: bool = False, most_states: int = 200_000) -> None:
        self.program, self.preempts = program, preempts
        self.code: list[Step | Jump] = []
        flatten(program.prologue, self.code)
        self.body_start = len(self.code)
        flatten(program.body, self.code)
        self.idle = len(self.code)
        self.kept = registers(program.prologue)
        self.names = ["unit", *self.kept, *registers(program.body)]

        accesses = [step for step in program.steps() if isinstance(step, Access)]
        self.used = {step.place.variable for step in accesses if step.into}
        locks = {step.lock.variable for step in program.steps() if isinstance(step, Take | Give)}
        atomics = {step.place.variable for step in accesses if step.order}
        stateful = [*self.used | locks | atomics]
        self.first_cell = {variable: CELLS * number for number, variable in enumerate(stateful)}

        self.bits: dict[tuple[int, Event], int] = {}
        self.events: list[Event] = []
        self.rivals: defaultdict[tuple[Variable, int, bool, bool], int] = defaultdict(int)
        self.racing: defaultdict[int, int] = defaultdict(int)
        self.successors: dict[State, list[State]] = {}
        self._visit(self._first_state(stateful), most_states)

    @property
    def races(self) -> set[Race]:
        return {
            frozenset([self.events[bit.bit_length() - 1], event])
            for bit, earlier in self.racing.items()
            for number, event in enumerate(self.events)
            if earlier >> number & 1
        }

    def _has_ended(self, state: State) -> bool:
        return not state.undealt and all(worker.position == self.idle for worker in state.workers)

    def can_hang(self) -> bool:
        """Whether some schedule reaches a state from which the program cannot end."""
        predecessors = defaultdict(list)
        for state, successors in self.successors.items():
            for successor in successors:
                predecessors[successor].append(state)
        stuck = set(self.successors)
        queue = list(filter(self._has_ended, stuck))
        while queue:
            if (state := queue.pop()) in stuck:
                stuck.remove(state)
                queue += predecessors[state]
        return bool(stuck)

    def _gives_each_unit_a_worker(self) -> bool:
        """If workers are all alike and there are enough, sharing one only adds order. Cilk may have any number."""
        program = self.program
        are_alike = not program.prologue and not re.search(r"\b(me|workers)\b", " ".join(program.expressions()))
        are_enough = program.workers >= program.units or program.shape in CILK_SHAPES
        return program.shape == "team" or (are_alike and are_enough)

    def _first_state(self, stateful: list[Variable]) -> State:
        values = tuple(value for each in stateful for value in (each.initial + (0,) * CELLS)[:CELLS])
        zeros, units = (0,) * (len(self.names) - 1), range(self.program.units)
        if self._gives_each_unit_a_worker():
            workers, undealt = [Worker(0, (unit, *zeros)) for unit in units], frozenset[int]()
        else:
            workers = [Worker(0 if self.program.prologue else self.idle, (PROLOGUE, *zeros))] * self.program.workers
            undealt = frozenset(units)
        return State(tuple(workers), undealt, values, (0,) * len(values), 0)

    def _visit(self, first: State, most_states: int) -> None:
        stack = [first]
        self.successors[first] = []
        while stack:
            state = stack.pop()
            self.successors[state] += self._moves(state)
            for successor in self.successors[state]:
                if self.successors.setdefault(successor, unvisited := []) is unvisited:
                    stack.append(successor)
            if len(self.successors) > most_states:
                raise TooManyStates

    def _moves(self, state: State) -> Iterator[State]:
        for me, worker in enumerate(state.workers):
            if worker.position != self.idle:
                starts = [(worker, state.undealt)]
            else:
                starts = [
                    (worker._replace(position=self.body_start, registers=(unit, *worker.registers[1:])), rest)
                    for unit in state.undealt
                    for rest in [state.undealt - {unit}]
                ]
            for start, undealt in starts:
                if successor := self._turn(state, me, start, undealt):
                    yield successor

    def _is_switch(self, step: Step | Jump) -> bool:
        if type(step) is Access:
            return bool(step.order) or (self.preempts and step.place.variable in self.used)
        return type(step) is Take

    def _turn(self, state: State, me: int, worker: Worker, undealt: frozenset[int]) -> State | None:
        """Runs a worker up to its next switch. The result is None if it waits for a lock."""
        position, _, known, fenced, pending = worker
        scope = dict(zip(self.names, worker.registers), me=me, workers=self.program.workers)
        workers, values, released = list(state.workers), list(state.values), list(state.released)
        performed = state.performed
        end = self.body_start if position < self.body_start else self.idle
        has_switched = False

        while position < end:
            step = self.code[position]
            if self._is_switch(step):
                if has_switched:
                    break
                has_switched = True
            # A plain access to a value in use must also be able to come before another worker's turn.
            elif type(step) is Access and step.place.variable in self.used:
                has_switched = True
            position += 1

            if type(step) is Jump:
                if not eval(compiled(step.unless), None, scope):
                    position, loops = step.target, step.target < position
                    if loops:
                        break
            elif type(step) is Let:
                scope[step.register] = int(eval(compiled(step.value), None, scope))
            elif type(step) is Fence:
                known |= pending if step.order in ACQUIRING else 0
                fenced = known if step.order in RELEASING else fenced
            elif type(step) is Access:
                variable, index = step.place.variable, eval(compiled(step.place.index), None, scope) % CELLS
                cell = self.first_cell[variable] + index if variable in self.first_cell else None
                old = values[cell] if cell is not None else 0
                fails = step.kind == "claim" and old != 0
                if step.order and step.kind != "store":
                    pending |= released[cell]
                    known |= released[cell] if step.order in ACQUIRING and not fails else 0

                bit = self._bit(me, Event(scope["unit"], step, index))
                self.racing[bit] |= self.rivals[variable, index, step.writes, bool(step.order)] & performed & ~known
                if performed & bit:
                    released = [each & ~bit for each in released]
                    workers = [Worker(*each[:2], *(bits & ~bit for bits in each[2:])) for each in workers]
                    fenced, pending = fenced & ~bit, pending & ~bit
                performed, known = performed | bit, known | bit

                if cell is not None and step.writes and not fails:
                    value = eval(compiled(step.value), None, scope) + (old if step.kind == "add" else 0)
                    values[cell] = value if variable in self.used else 0
                    continued = released[cell] if step.kind != "store" else 0
                    released[cell] = continued | (known if step.order in RELEASING else fenced) if step.order else 0
                if step.into:
                    scope[step.into] = old
            else:
                cell = self.first_cell[step.lock.variable] + eval(compiled(step.lock.index), None, scope) % CELLS
                if type(step) is Give:
                    values[cell] += 1
                    released[cell] |= known
                elif values[cell]:
                    values[cell] -= 1
                    known |= released[cell]
                elif position - 1 == worker.position:
                    return None
                else:
                    position -= 1
                    break

        if position == end:
            position = self.idle
            scope = {name: scope[name] if name in self.kept else 0 for name in self.names}
        workers[me] = Worker(position, tuple(scope[name] for name in self.names), known, fenced, pending)
        return State(tuple(workers), undealt, tuple(values), tuple(released), performed)

    def _bit(self, me: int, event: Event) -> int:
        if (me, event) not in self.bits:
            bit = self.bits[me, event] = 1 << len(self.events)
            self.events.append(event)
            access = event.access
            for writes in (False, True):
                for is_atomic in (False, True):
                    if (writes or access.writes) and not (is_atomic and access.order):
                        self.rivals[access.place.variable, event.index, writes, is_atomic] |= bit
        return self.bits[me, event]
