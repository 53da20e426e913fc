"""Writes a program as C. Each access has a line of its own, which first records that it runs."""

import re
from collections.abc import Iterable, Iterator

from doubts.language import (
    CILK_SHAPES,
    DEFAULT_TEAM,
    Access,
    Block,
    Fence,
    Give,
    If,
    Let,
    Place,
    Program,
    Step,
    Take,
    Until,
    Variable,
    registers,
)
from doubts.oracle import PROLOGUE
from statements import Line

# The type, and how to make, take and give the one at an address.
LOCKS = {
    "mutex": ("pthread_mutex_t", "pthread_mutex_init({}, 0);", "pthread_mutex_lock({});", "pthread_mutex_unlock({});"),
    "spin": ("pthread_spinlock_t", "pthread_spin_init({}, 0);", "pthread_spin_lock({});", "pthread_spin_unlock({});"),
    "omp_lock": ("omp_lock_t", "omp_init_lock({});", "omp_set_lock({});", "omp_unset_lock({});"),
    "semaphore": ("sem_t", "sem_init({}, 0, {permits});", "sem_wait({});", "sem_post({});"),
}


def accesses_of(program: Program) -> list[Access]:
    """The record of a run numbers them in this order."""
    return [step for step in program.steps() if isinstance(step, Access)]


def is_recorded_without_index(place: Place) -> bool:
    """To say whose storage it is, the program would have to ask for its worker's number."""
    return place.variable.owner is not None


def lvalue(place: Place) -> str:
    variable, index = place
    if not variable.owner:
        return f"{variable.name}[{subscript(place)}]"
    if index == "0":
        return f"*published_{variable.name}"
    return {"heap": "*{}", "thread_local_heap": "*get_{}()"}.get(variable.owner, "{}").format(variable.name)


def subscript(place: Place) -> str:
    if is_recorded_without_index(place):
        return "0"
    return place.index if re.fullmatch(r"\d|unit|me", place.index) else f"({place.index}) & (CELLS - 1)"


def access_text(step: Access) -> str:
    place, into = f"({lvalue(step.place)})", step.into or "unused"
    if step.kind == "free":
        return f"free({step.place.variable.name});"
    if step.is_volatile:
        place = f"*(volatile int *)&{place}"
    if step.order and not step.is_pragma:
        order = f"__ATOMIC_{step.order.upper()}"
        return {
            "load": f"{into} = __atomic_load_n(&{place}, {order});",
            "store": f"__atomic_store_n(&{place}, {step.value}, {order});",
            "add": f"{into} = __atomic_fetch_add(&{place}, {step.value}, {order});",
            "exchange": f"{into} = __atomic_exchange_n(&{place}, {step.value}, {order});",
            "claim": f"{into} = 0, __atomic_compare_exchange_n(&{place}, &{into}, 1, 0, {order}, __ATOMIC_RELAXED);",
        }[step.kind]

    clause, text = "read", f"{into} = {place};"
    if step.writes:
        clause, sign = ("update", "+=") if step.kind == "add" else ("write", "=")
        text = f"{place} {sign} {step.value};"
        if step.into:
            clause, text = "capture", f"{{ {into} = {place}; {text} }}"
    return f'_Pragma("omp atomic {clause} {step.order}") {text}' if step.order else text


def indented(lines: Iterable[Line]) -> list[Line]:
    return [Line("  " + text, statement) for text, statement in lines]


def braced(head: str, lines: Iterable[Line], tail: str = "") -> list[Line]:
    return [Line(f"{head} {{".lstrip()), *indented(lines), Line(f"}} {tail}".rstrip())]


class Text:
    def __init__(self, program: Program, seed: int) -> None:
        self.program, self.seed = program, seed
        self.numbers = {access: number for number, access in enumerate(accesses_of(program))}
        self.file_scope: list[Line] = []
        self.setup: list[Line] = []
        self.member_setup: list[Line] = []
        for variable in dict.fromkeys(place.variable for place in program.places()):
            self.declare_owned(variable) if variable.owner else self.declare(variable)

    def declare(self, variable: Variable) -> None:
        name, values = variable.name, variable.initial or (0,)
        if variable.kind == "int":
            self.file_scope.append(Line(f"static int {name}[CELLS] = {{{', '.join(map(str, values))}}};"))
        elif variable.kind == "heap":
            self.file_scope.append(Line(f"static int *{name};"))
            self.setup.append(Line(f"{name} = allocate(sizeof(int));"))
        elif variable.kind != "critical":
            type, make, *_ = LOCKS[variable.kind]
            self.file_scope.append(Line(f"static {type} {name}[CELLS];"))
            self.setup.append(Line(f"for (int k = 0; k < CELLS; k++) {make.format(f'&{name}[k]', permits=values[0])}"))

    def declare_owned(self, variable: Variable) -> None:
        name, own = variable.name, lvalue(Place(variable, "me"))
        type, make, *_ = LOCKS.get(variable.kind, ("int", "*{} = 0;"))
        is_published = Place(variable, "0") in self.program.places()
        publishes = [Line(f"published_{name} = &{own};")] * is_published
        self.file_scope += [Line(f"static {type} *published_{name};")] * is_published

        if variable.owner in ("stack", "heap"):
            declaration = f"{type} {own};" if variable.owner == "stack" else f"{type} {own} = allocate(sizeof({type}));"
            self.member_setup.append(Line(f"{declaration} {make.format(f'&{own}')}"))
            if is_published:
                self.member_setup += [Line("#pragma omp master"), *publishes, Line("#pragma omp barrier")]
            return
        if variable.owner == "thread_local_heap":
            getter = f"return {name} ? {name} : ({name} = allocate(sizeof(int)));"
            texts = [f"static _Thread_local int *{name};", f"static int *get_{name}(void) {{ {getter} }}"]
        else:
            declaration = f"{type} {name} = {'PTHREAD_MUTEX_INITIALIZER' if variable.kind == 'mutex' else 0};"
            texts = [f"static _Thread_local {declaration}"]
            if variable.owner == "threadprivate":
                texts = [f"static {declaration}", f"#pragma omp threadprivate({name})"]
        self.file_scope += map(Line, texts)
        self.setup += publishes

    def step(self, step: Step) -> list[Line]:
        match step:
            case Access(place=place):
                record = f"RAN({self.numbers[step]}, {subscript(place)}, {lvalue(place)});"
                return [Line(f"{record} {access_text(step)}", step)]
            case Let(register, value):
                return [Line(f"{register} = {value};")]
            case Fence(order, is_pragma):
                return [Line("#pragma omp flush" if is_pragma else f"__atomic_thread_fence(__ATOMIC_{order.upper()});")]
            case Take(lock) | Give(lock):
                _, _, take, give = LOCKS.get(lock.variable.kind, ("", "", '_Pragma("omp critical({name})") {{', "}}"))
                text = take if isinstance(step, Take) else give
                return [Line(text.format(f"&{lvalue(lock)}", name=lock.variable.name))]
            case If(condition, body):
                return braced(f"if ({condition})", self.steps(body))
            case Until(condition, body):
                return braced("do", self.steps(body), f"while (!({condition}));")

    def steps(self, block: Block) -> list[Line]:
        return [line for step in block for line in self.step(step)]

    def function_body(self, block: Block) -> list[Line]:
        lines = self.steps(block)
        is_cilk, words = self.program.shape in CILK_SHAPES, re.findall(r"\w+", " ".join(text for text, _ in lines))
        questions = {
            "me": "__cilkrts_get_worker_number()" if is_cilk else "omp_get_thread_num()",
            "workers": "__cilkrts_get_nworkers()" if is_cilk else "omp_get_num_threads()",
        }
        declared = [f"{name} = {question}" for name, question in questions.items() if name in words]
        declared += [f"{name} = 0" for name in ["unused", *registers(block)]]
        return [Line(f"int {', '.join(declared)};"), *lines]

    def parallel_part(self) -> Iterator[Line]:
        program, body = self.program, self.function_body(self.program.body)
        calls = [f"unit_{self.seed}({unit});" for unit in range(program.units)]
        if program.shape in ("cilk_spawn", "sections", "tasks"):
            self.file_scope += braced(f"static void unit_{self.seed}(int unit)", body)
        loop = braced(f"for (int unit = 0; unit < {program.units}; unit++)", body)

        if program.shape == "cilk_spawn":
            yield from (Line(f"cilk_spawn {call}") for call in calls[:-1])
            yield from (Line(calls[-1]), Line("cilk_sync;"))
        elif program.shape == "cilk_for":
            yield from (Line(f"cilk_{loop[0].text}"), *loop[1:])
        else:
            if program.shape == "team":
                region = [Line("int unit = omp_get_thread_num();"), *body]
            elif program.shape == "sections":
                sections = [Line(f'_Pragma("omp section") {call}') for call in calls]
                region = [Line("#pragma omp sections"), *braced("", sections)]
            elif program.shape == "tasks":
                tasks = [Line(f'_Pragma("omp task") {call}') for call in calls]
                region = [Line("#pragma omp single"), *braced("", tasks)]
            else:
                prologue = [Line(f"int unit = {PROLOGUE};"), *self.function_body(program.prologue)]
                region = [*self.member_setup, *prologue * bool(program.prologue)]
                region += [Line(f"#pragma omp for schedule({program.shape})"), *loop]
            yield Line("#pragma omp parallel" + f" num_threads({program.workers})" * (program.workers != DEFAULT_TEAM))
            yield from braced("", region)

    def lines(self) -> list[Line]:
        entry = [*self.setup, *self.parallel_part(), Line("print_record();")]
        return self.file_scope + braced(f"static __attribute__((noinline)) void program_{self.seed}(void)", entry)
