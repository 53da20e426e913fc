"""Small programs in which a few units of work run one body, and synchronise by hand.

A unit is an iteration, a section, a task, a spawned child or a member of a team. Expressions are strings that mean
the same in C and in Python. They use integer registers, and `unit`, `me` (the worker's number) and `workers`.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

CELLS = 8  # In each variable. Subscripts wrap around.

ACQUIRING = ("consume", "acquire", "acq_rel", "seq_cst")  # Compilers treat consume as acquire.
RELEASING = ("release", "acq_rel", "seq_cst")


@dataclass(frozen=True, eq=False)
class Variable:
    """An array of int, or of locks."""

    name: str
    kind: str = "int"  # Or "heap"; or a lock: "mutex", "spin", "omp_lock", "critical", "semaphore".
    initial: tuple[int, ...] = ()  # Then zeros. A lock holds the number of its permits.
    # If set, cell N belongs to worker N: "thread_local", "threadprivate", "thread_local_heap", "stack" or "heap".
    owner: str | None = None


class Place(NamedTuple):
    """Of a variable with an owner there are two: "me", and "0", which goes through a published pointer."""

    variable: Variable
    index: str = "0"


@dataclass(eq=False)
class Access:
    kind: str  # "load", "store", "add", "exchange", "claim" (compare and swap from 0) or "free"
    place: Place
    order: str | None = None  # None if it is not atomic.
    value: str = "1"
    into: str | None = None  # The register that gets the old value.
    is_volatile: bool = False
    is_pragma: bool = False

    @property
    def writes(self) -> bool:
        return self.kind != "load"


@dataclass(eq=False)
class Let:
    register: str
    value: str


@dataclass(eq=False)
class Fence:
    order: str
    is_pragma: bool = False


@dataclass(eq=False)
class Take:
    lock: Place


@dataclass(eq=False)
class Give:
    lock: Place


@dataclass(eq=False)
class If:
    condition: str
    body: "Block"


@dataclass(eq=False)
class Until:
    """Runs its body at least once."""

    condition: str
    body: "Block"


Step = Access | Let | Fence | Take | Give | If | Until
Block = Sequence[Step]

CILK_SHAPES = ("cilk_spawn", "cilk_for")
SHAPES = (*CILK_SHAPES, "team", "static", "dynamic", "sections", "tasks")
CILK_WORKERS = 2
DEFAULT_TEAM = 4


@dataclass
class Program:
    shape: str
    units: int
    workers: int  # A "team" has one for each unit.
    body: Block
    prologue: Block = field(default_factory=list)  # Each member runs it before a loop, and keeps its registers.

    def steps(self) -> Iterator[Step]:
        return walk([*self.prologue, *self.body])

    def places(self) -> list[Place]:
        return [step.place if isinstance(step, Access) else step.lock for step in self.steps() if has_place(step)]

    def expressions(self) -> list[str]:
        texts = [getattr(step, name, "") for step in self.steps() for name in ("value", "condition")]
        return texts + [place.index for place in self.places()]


def has_place(step: Step) -> bool:
    return isinstance(step, Access | Take | Give)


def walk(block: Block) -> Iterator[Step]:
    for step in block:
        yield step
        yield from walk(getattr(step, "body", []))


def registers(block: Block) -> list[str]:
    names = (getattr(step, "into", None) or getattr(step, "register", None) for step in walk(block))
    return [name for name in dict.fromkeys(names) if name and name != "unit"]


def locked(lock: Place, body: Block) -> list[Step]:
    return [Take(lock), *body, Give(lock)]
