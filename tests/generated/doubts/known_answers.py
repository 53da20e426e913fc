"""Holds the oracle of hand-overs to programs whose races are known, and to a search that takes no shortcut."""

import unittest
from itertools import product

from doubts.c_text import accesses_of
from doubts.cases import Judge, explore
from doubts.language import SHAPES, Access, Block, Fence, If, Let, Place, Program, Until, Variable, locked
from doubts.oracle import Exploration
from doubts.patterns import PATTERNS
from one_by_one import Outcome

DATA, FLAG, OTHER = Variable("data"), Variable("flag"), Variable("other")
MUTEX = Variable("mutex", "mutex", (1,) * 4)


def store(variable: Variable, order: str | None = None, index: str = "0", value: str = "1") -> Access:
    return Access("store", Place(variable, index), order, value)


def load(variable: Variable, order: str | None = None, index: str = "0", into: str | None = None) -> Access:
    return Access("load", Place(variable, index), order, into=into)


def wait(order: str | None, variable: Variable = FLAG, until: str = "seen") -> Until:
    return Until(until, [load(variable, order, into="seen")])


def team(*roles: Block) -> Program:
    return Program("team", len(roles), len(roles), [If(f"unit == {unit}", role) for unit, role in enumerate(roles)])


def racy(program: Program, preempts: bool = False) -> set[str]:
    return {event.access.place.variable.name for race in Exploration(program, preempts).races for event in race}


class MemoryOrders(unittest.TestCase):
    def test_a_flag_needs_a_release_and_an_acquire(self) -> None:
        for stores, loads in product(["relaxed", "release", "seq_cst"], ["relaxed", "consume", "acquire", "seq_cst"]):
            program = team([store(DATA), store(FLAG, stores)], [wait(loads), load(DATA)])
            self.assertEqual(racy(program), {"data"} if "relaxed" in (stores, loads) else set(), (stores, loads))

    def test_fences_need_the_right_order(self) -> None:
        for before, after in product(["acquire", "release", "acq_rel", "seq_cst"], repeat=2):
            raises = [store(DATA), Fence(before), store(FLAG, "relaxed")]
            program = team(raises, [wait("relaxed"), Fence(after), load(DATA)])
            self.assertEqual(bool(racy(program)), before == "acquire" or after == "release", (before, after))

    def test_fences_need_the_right_place(self) -> None:
        raises, reads = [store(DATA), store(FLAG, "release")], [wait("acquire"), load(DATA)]
        self.assertEqual(racy(team([Fence("release"), store(DATA), store(FLAG, "relaxed")], reads)), {"data"})
        self.assertEqual(racy(team(raises, [Fence("acquire"), wait("relaxed"), load(DATA)])), {"data"})

    def test_only_a_read_modify_write_continues_a_release_sequence(self) -> None:
        for kind, value, races in [("add", "1", set()), ("store", "2", {"data"})]:
            relay = [wait("relaxed"), Access(kind, Place(FLAG), "relaxed", value)]
            reads = [wait("acquire", until="seen == 2"), load(DATA)]
            self.assertEqual(racy(team([store(DATA), store(FLAG, "release")], relay, reads)), races)

    def test_chains_are_transitive(self) -> None:
        relay, reads = [wait("acquire"), store(OTHER, "release")], [wait("acquire", OTHER), load(DATA)]
        self.assertEqual(racy(team([store(DATA), store(FLAG, "release")], relay, reads)), set())

    def test_a_plain_flag_races_and_orders_nothing(self) -> None:
        self.assertEqual(racy(team([store(DATA), store(FLAG)], [wait("acquire"), load(DATA)])), {"data", "flag"})

    def test_a_later_trip_is_not_covered_by_an_earlier_release(self) -> None:
        for trips in (1, 2):
            writes = Until(f"trip == {trips}", [store(DATA), store(FLAG, "release"), Let("trip", "trip + 1")])
            self.assertEqual(bool(racy(team([writes], [wait("acquire"), load(DATA)]))), trips == 2)


class Schedules(unittest.TestCase):
    def test_either_critical_section_can_come_first(self) -> None:
        visit = locked(Place(MUTEX), [store(OTHER)])
        self.assertEqual(racy(team([store(DATA), *visit], [*visit, store(DATA)])), {"data"})

    def test_a_compare_and_swap_lock_excludes(self) -> None:
        for order, races in [("acquire", set()), ("relaxed", {"data"})]:
            takes = Until("old == 0", [Access("claim", Place(FLAG), order, into="old")])
            body = [takes, store(DATA), store(FLAG, "release", value="0")]
            self.assertEqual(racy(Program("cilk_for", 3, 2, body)), races)

    def test_a_race_that_follows_from_another_needs_preemption(self) -> None:
        draws = [load(FLAG, into="slot"), store(FLAG, value="slot + 1")]
        program = Program("team", 2, 2, [*draws, store(DATA, index="slot")])
        self.assertEqual((racy(program), racy(program, preempts=True)), ({"flag"}, {"flag", "data"}))

    def test_a_hang_in_one_schedule_is_seen(self) -> None:
        raises = [store(FLAG, "release")]
        self.assertFalse(Exploration(team(raises, [wait("acquire")])).can_hang())
        self.assertTrue(Exploration(team([*raises, store(FLAG, "release", value="0")], [wait("acquire")])).can_hang())


class Dealings(unittest.TestCase):
    def test_slots_are_private_only_if_no_two_workers_share_one(self) -> None:
        self.assertEqual(racy(Program("static", 3, 4, [store(DATA, index="me")])), set())
        self.assertEqual(racy(Program("static", 2, 4, [store(DATA, index="me >> 1")])), {"data"})

    def test_all_members_but_one_race_from_three_up(self) -> None:
        for workers in (2, 3):
            self.assertEqual(bool(racy(Program("dynamic", 3, workers, [If("me != 0", [store(DATA)])]))), workers == 3)

    def test_a_private_lock_protects_nothing(self) -> None:
        for index, races in [("0", set()), ("me", {"data"})]:
            self.assertEqual(racy(Program("cilk_for", 2, 2, locked(Place(MUTEX, index), [store(DATA)]))), races)

    def test_a_member_keeps_its_ticket(self) -> None:
        draws = [Access("add", Place(FLAG), "relaxed", into="slot")]
        self.assertEqual(racy(Program("static", 3, 2, [store(DATA, index="slot")], draws)), set())


class EveryDealing(Exploration):
    def _gives_each_unit_a_worker(self) -> bool:
        return self.program.shape == "team"


class EveryStep(Exploration):
    def _is_switch(self, step: object) -> bool:
        return True


class Shortcuts(unittest.TestCase):
    def test_they_lose_no_race(self) -> None:
        explorations = (explore(seed, PATTERNS, SHAPES, race_free=False) for seed in range(150))
        small = [each for each in explorations if len(each.successors) < 60]
        self.assertGreater(len(small), 60)
        for exploration in small:
            program = exploration.program
            races = Exploration(program, preempts=True).races
            self.assertEqual(bool(races), bool(exploration.races))
            self.assertEqual(EveryStep(program).races, races)
            if program.units <= program.workers:
                self.assertEqual(EveryDealing(program).races, exploration.races)


class Judging(unittest.TestCase):
    def setUp(self) -> None:
        """Unit 1 reads only if it sees a flag, which is relaxed."""
        reads = [load(FLAG, "relaxed", into="seen"), If("seen", [load(DATA)])]
        program = team([store(DATA), store(FLAG, "relaxed")], reads)
        self.judge = Judge(Exploration(program), seed=0)
        self.lines = [self.judge.numbers[access] for access in accesses_of(program)]

    def faults(self, record: str, *reports: tuple[int, int]) -> str:
        pairs = {frozenset(self.lines[access] for access in pair) for pair in reports}
        return " ".join(self.judge(Outcome(f"0 0 0 64\n0 1 0 96\n1 2 0 96\n{record}end\n", pairs)))

    def test_a_race_must_be_reported_if_both_accesses_ran(self) -> None:
        self.assertRegex(self.faults("1 3 0 64\n"), r"^missed race on data\[0\]")
        self.assertEqual(self.faults("1 3 0 64\n", (0, 3)), "")

    def test_otherwise_it_may_be(self) -> None:
        self.assertEqual(self.faults("") + self.faults("", (0, 3)), "")

    def test_a_report_must_be_a_race(self) -> None:
        self.assertRegex(self.faults("", (1, 2)), "^false race")

    def test_the_run_must_be_one_that_the_oracle_knows(self) -> None:
        self.assertRegex(self.faults("0 3 0 64\n"), "^in no schedule")
