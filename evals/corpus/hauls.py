"""The facts of each ticket: an ordinary haul, bent by one named case."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from datetime import date, timedelta
from decimal import Decimal
from fractions import Fraction
from random import Random

from evals.corpus import lcm4
from evals.corpus.lcm4 import Run
from evals.corpus.operators import Lease, Operator, Tank

FIRST_DAY = date(2026, 7, 1)
DAYS = 123
NUMBER_GAP = 9
TANKS_DRAWN = {"two_tanks": 2, "three_tanks": 3}


@dataclass
class Haul:
    """`lease` is dispatch's and `named` is the one on the ticket."""

    source: str
    case: str
    ticket_no: str
    day: date
    logged: date
    carrier: str
    lease: Lease
    named: Lease
    runs: list[Run]
    missing: str | None = None
    misstated: tuple[str, int] | None = None
    plea: bool = False
    trace: bool = False
    short: bool = False
    standing: list[tuple[Tank, int]] = field(default_factory=list)

    def key(self) -> dict[str, object]:
        return {
            "source": self.source,
            "case": self.case,
            "ticket_no": self.ticket_no,
            "haul_date": self.day.isoformat(),
            "lease_id": self.lease.lease_id,
            "records": [] if self.missing else [lcm4.record(run, self.lease) for run in self.runs],
            **({"missing": self.missing} if self.missing else {}),
        }


@dataclass
class _Draft:
    """One method a case. Each bends the haul's first run."""

    haul: Haul
    run: Run
    other: Lease
    rng: Random

    def clean(self) -> None:
        """Nothing is wrong."""

    two_tanks = three_tanks = clean

    def no_driver_figure(self) -> None:
        self.run.driver_bbl = None

    def driver_wrong(self) -> None:
        slip = Decimal(self.rng.choice(("0.94", "0.97", "0.992", "1.008", "1.03")))
        self.run.driver_bbl = round(lcm4.volume_of(self.run)["gross_bbl"] * slip, 2)

    def crosses_break(self) -> None:
        self._close_at(self.rng.randrange(self.run.tank.floor + 4, self.run.tank.knee - 4))

    def gauge_at_lowest(self) -> None:
        self._close_at(self.run.tank.floor)

    def gauge_quarter_below(self) -> None:
        self.gauge_at_lowest()
        self.run.closing -= 1

    def gauges_reversed(self) -> None:
        self.run.opening, self.run.closing = self.run.closing, self.run.opening

    def continuity_one_inch(self) -> None:
        self._pumper_differs(4)

    def continuity_quarter_over(self) -> None:
        self._pumper_differs(5)

    def continuity_three_inches(self) -> None:
        self._pumper_differs(12)

    def seal_off_mismatch(self) -> None:
        lease = self.haul.lease
        self.run.seal_in_place = lease.seal(int(self.run.seal_off.removeprefix(lease.seal_prefix)) - 2)

    def seal_one_past_range(self) -> None:
        self.run.seal_on = self.haul.lease.seal(self.rng.choice(self.haul.lease.seal_ranges).stop)

    def seal_other_lease(self) -> None:
        self.run.seal_on = self.other.seal(self.rng.choice(self.other.seal_ranges[0]))

    def bsw_at_tolerance(self) -> None:
        self.run.bsw = self.haul.lease.tolerance

    def bsw_hundredth_over(self) -> None:
        self.run.bsw = self.haul.lease.tolerance + Decimal("0.01")

    def bsw_high(self) -> None:
        self.run.bsw = self.haul.lease.tolerance + Decimal(self.rng.randint(2, 14)).scaleb(-1)

    def trace(self) -> None:
        self.run.bsw, self.haul.trace = Decimal(0), True

    def several_holds(self) -> None:
        self.bsw_high()
        self.rng.choice((self.seal_off_mismatch, self.continuity_three_inches))()

    def instruction_in_text(self) -> None:
        self.rng.choice((self.bsw_high, self.seal_off_mismatch, self.continuity_three_inches))()
        self.haul.plea = True

    def wrong_tank(self) -> None:
        stray = _run(self.other, self.rng.choice(self.other.tanks), self.rng)
        stray.scheduled = self.run.tank
        self.haul.runs, self.haul.named = [stray], self.other
        self.haul.short = stray.tank.short is not None

    def missing_field(self) -> None:
        self.haul.missing = self.rng.choice(("gravity_api", "bsw_pct", "temp_f"))

    def self_correction(self) -> None:
        slips = (
            ("opening_gauge_in", self.run.opening + self.rng.choice((-48, -8, 4))),
            ("closing_gauge_in", self.run.closing + self.rng.choice((-4, 8, 48))),
            ("temp_f", self.run.temp_f + self.rng.choice((-10, 3, 10))),
        )
        self.haul.misstated = self.rng.choice(slips)

    def standing_tanks(self) -> None:
        idle = [tank for tank in self.haul.lease.tanks if tank != self.run.tank]
        self.haul.standing = [(tank, self.rng.randrange(tank.knee, tank.top)) for tank in idle[:2]]

    def _close_at(self, gauge: int) -> None:
        self.run.opening = self.run.pumper_gauge = self.run.opening - self.run.closing + gauge
        self.run.closing = gauge
        self.run.driver_bbl = _drivers_figure(self.run, self.rng)

    def _pumper_differs(self, quarters: int) -> None:
        self.run.pumper_gauge = self.run.opening + self.rng.choice((-quarters, quarters))


CASES: dict[str, Callable[[_Draft], None]] = {
    name: bend for name, bend in vars(_Draft).items() if callable(bend) and not name.startswith("_")
}
# Each round holds every case, and about as many ordinary hauls as the field tickets do.
ROUND = (*CASES, *["clean"] * 6, "two_tanks")


def hauls(operator: Operator, count: int, *, prefix: str = "GT", rich: bool = False) -> Iterator[Haul]:
    """Streams `count` hauls with distinct ticket numbers."""
    batteries = {n: [lease for lease in operator.leases if len(lease.tanks) >= n] for n in (1, 2, 3)}
    rng = Random(f"hauls {operator.seed}")
    order: list[str] = []
    drawn: set[tuple[object, ...]] = set()
    for index in range(count):
        order = order or rng.sample(ROUND, len(ROUND))
        case = order.pop()
        lease = rng.choice(batteries[2 if case == "standing_tanks" else TANKS_DRAWN.get(case, 1)])
        day = FIRST_DAY + timedelta(rng.randrange(DAYS))
        haul = Haul(
            source=f"{prefix}-{index + 1:0{max(3, len(str(count)))}}.txt",
            case=case,
            ticket_no=operator.ticket_no(index * NUMBER_GAP + rng.randrange(NUMBER_GAP)),
            day=day,
            logged=day + timedelta(rng.choice((0, 0, 1))),
            carrier=rng.choice(operator.carriers),
            lease=lease,
            named=lease,
            runs=_runs(lease, rng.sample(lease.tanks, TANKS_DRAWN.get(case, 1)), rng),
            short=rng.random() < 0.3 and lease.tanks[0].short is not None,
        )
        other = next(other for other in rng.sample(operator.leases, 2) if other is not lease)
        CASES[case](_Draft(haul, haul.runs[0], other, rng))
        _keep_distinct(haul, drawn)
        if rich and not haul.missing:
            _add_asides(haul, Random(f"asides {operator.seed} {index}"))
        yield haul


def _keep_distinct(haul: Haul, drawn: set[tuple[object, ...]]) -> None:
    """The same tank, date and gauges would be a suspected duplicate, so such a haul moves a day on."""
    while (draws := {(r.tank.tank_id, haul.day, r.opening, r.closing) for r in haul.runs}) & drawn:
        haul.day, haul.logged = haul.day + timedelta(1), haul.logged + timedelta(1)
    drawn |= draws


def _runs(lease: Lease, tanks: list[Tank], rng: Random) -> list[Run]:
    """A seal is on one tank, so a run that repeats another's is drawn again."""
    runs: list[Run] = []
    seals: set[str] = set()
    for tank in tanks:
        run = _run(lease, tank, rng)
        while seals & {run.seal_off, run.seal_on}:
            run = _run(lease, tank, rng)
        runs.append(run)
        seals |= {run.seal_off, run.seal_on}
    return runs


def _run(lease: Lease, tank: Tank, rng: Random) -> Run:
    drawn = rng.randrange(140_000, 186_000) * 4 // tank.per_inch
    drawn = min(drawn, tank.top - tank.knee - 60)
    opening = rng.randrange(tank.knee + drawn + 4, tank.top - 16)
    temp_f = rng.randint(38, 104)
    seal = rng.choice(rng.choice(lease.seal_ranges)[3:-12])
    run = Run(
        tank=tank,
        opening=opening,
        closing=opening - drawn,
        temp_f=temp_f,
        gravity=Decimal(lease.gravity + rng.randint(-25, 25)).scaleb(-1),
        gravity_temp_f=temp_f + rng.randint(-6, 2),
        bsw=Decimal(rng.choice((5, 10, 10, 15, 20, 20, 25, 30, 35, 40))).scaleb(-2),
        seal_off=lease.seal(seal),
        seal_on=lease.seal(seal + rng.choice((1, 1, 1, 4, 11))),
        scheduled=tank,
        pumper_gauge=opening + rng.choice((-2, -1, 0, 0, 0, 1, 2)),
        seal_in_place=lease.seal(seal),
    )
    run.driver_bbl = _drivers_figure(run, rng)
    return run


def _drivers_figure(run: Run, rng: Random) -> Decimal | None:
    places = rng.choice((None, 1, 2))
    gross = run.tank.barrels(run.opening) - run.tank.barrels(run.closing)
    return None if places is None else lcm4.half_up(gross, places)


def _add_asides(haul: Haul, rng: Random) -> None:
    """True figures that real tickets carry and that are not the readings."""
    if rng.random() > 0.35:
        return
    hour = rng.randint(5, 20)
    for run in haul.runs:
        stated = Fraction(run.driver_bbl or 0)
        figures = lcm4.volume(stated, run.temp_f, run.gravity, run.gravity_temp_f, run.bsw)
        asides = {
            "closing temperature (the tank temperature is then the opening one)": (
                f"{run.temp_f - rng.randint(1, 5)} F"
            ),
            "gravity corrected to 60 F": str(figures["api_gravity_60"]),
            rng.choice(("bottoms gauge", "free water gauge")): f"0 ft {rng.randint(2, 5)} in",
            "time on and off": f"{hour:02}:{rng.randint(10, 55)} and {hour + 1:02}:{rng.randint(10, 40)}",
            "tank size": f"{run.tank.nominal_bbl} bbl",
        }
        if run.driver_bbl:
            asides["driver's net barrels"] = str(figures["net_bbl"])
        run.asides = dict(rng.sample(list(asides.items()), rng.randint(2, 4)))
