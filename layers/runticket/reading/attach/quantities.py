"""Whether a number answers to a cue for one kind of reading, and which field of that kind it then is.

Each rule takes the cue's cost, and gives the meaning with any further cost, or else None.
"""

from runticket.reading.attach.context import (
    ABSENT,
    BESIDE,
    CLOSING,
    GAUGE,
    OPENING,
    OTHER,
    READINGS,
    SEAL,
    SEALS,
    STOCK,
    TEMPERATURE,
    TOTAL,
    TRAILING,
    UNSIDED,
    Context,
    Meaning,
)

_TANK_SIZES = ("210", "250", "300", "400", "500", "750", "1000")
_TALLEST_TANK_INCHES = 600


def gauge_meaning(context: Context) -> Meaning:
    """For a value that is surely some level."""
    field, side = _side(context)
    gauge = context.cost("gauge")
    reach = min(side + 0.6, 2.6)
    rivals = (
        (("bottoms", "water"), reach, "bottoms_gauge_in", 0.0),
        (("fixture", "size"), min(reach, gauge + 0.3), OTHER, 0.0),
        (
            ("measure", "thing") if context.value.form == "inches" else ("measure",),
            min(side, 0.2),
            OTHER,
            0.0,
        ),
        (("bsw",), min(side, gauge + 0.3, 0.7), "bottoms_gauge_in", 2.0),
        (("earlier",), min(side + 0.3, 2.6), STOCK, 0.0),
    )
    for cues, within, rival, handicap in rivals:
        if (cost := context.cost(*cues)) < within:
            return rival, (min(cost, side) if rival == OTHER else cost) + handicap
    return (field, side) if side < 4 else (GAUGE, UNSIDED)


def _side(context: Context) -> Meaning:
    """Little words such as "from" and "to" show a side only right beside the gauge."""
    sides = [(OPENING, context.cost("open")), (CLOSING, context.cost("close"))]
    for field, cues in ((CLOSING, ("to", "off")), (OPENING, ("from", "on"))):
        if (cost := context.cost(*cues)) < 0.3:
            sides.append((field, cost + 1.5))
    return min(sides, key=lambda side: side[1])


def as_gauge(context: Context, cost: float) -> Meaning | None:
    value = context.value
    if value.form not in ("number", "code") or not value.text.replace(".", "").isdigit() or cost > 3.5:
        return None
    if value.as_gauge:
        return gauge_meaning(context)
    if value.is_clock_like and (value.text[0] == "0" or context.cost("time") < 3):
        return None
    inches = float(value.text)
    if inches > _TALLEST_TANK_INCHES:
        return (
            as_meter(context, cost)
            if not value.is_whole
            or context.cost("meter") < 6
            or (cost < 0.6 and inches > 9999 and not value.known)
            else None
        )
    is_unlike_one = inches < 6 or (cost > 0.15 and inches * 4 % 1)
    in_inches = context.cost("inch") < 0.6
    named = (
        context.cost("gauge", "bottoms", "open", "close") if in_inches else context.cost("gauge", "bottoms")
    )
    if is_unlike_one and named > (0.6 if in_inches else 0.15):
        return None
    return (
        None
        if cost > BESIDE and value.is_whole and context.cost("inch", "feet") > 3
        else gauge_meaning(context)
    )


def as_sided(context: Context, cost: float) -> Meaning | None:
    """Where only "opening" or "closing" labels it."""
    if context.is_seal_shaped and context.cost("meter") > 6 and not context.value.as_gauge:
        is_among_them = context.value.known or context.previous in READINGS or context.cost("seal") < 6
        return (
            as_seal(context, cost)
            if cost < 1.2 and is_among_them and context.cost("thing") > cost + 1
            else None
        )
    return as_gauge(context, cost)


def as_temperature(context: Context, cost: float) -> Meaning | None:
    if not _could_be_a_temperature(context, cost):
        return None
    sample, tank = context.cost("sample", "gravity"), context.cost("tank", "oil")
    if sample < tank + 0.7 and context.cost("tank") > tank + 1 and context.cost("sample") == sample:
        # "Oil in the sample jar".
        tank = max(tank, sample)
    at = context.cost("at")
    if context.previous == "gravity_api" or cost < at < min(cost + 0.3, BESIDE):
        sample = min(sample, at + 0.3)
    is_the_base = context.previous == "driver_gravity_60" and context.value.text == "60" and tank > 1
    if is_the_base or context.cost("weather") < min(sample, tank, cost + 1.5):
        return OTHER, 0.0
    if sample <= tank and sample < cost + 2.5:
        return "gravity_temp_f", max(0.0, sample - cost)
    opening, closing = context.cost("open"), context.cost("close")
    if min(opening, closing) < min(cost + 0.8, 2.0):
        return ("temp_f" if opening <= closing else "closing_temp_f"), 0.0
    if min(tank, context.cost("meter")) < cost + 2.5:
        return "temp_f", max(0.0, min(tank, cost + 1) - cost) + (cost > BESIDE and not context.value.is_whole)
    return TEMPERATURE, 0.7


def _could_be_a_temperature(context: Context, cost: float) -> bool:
    value = context.value
    if value.form == "code" or (_could_be_the_gravity(context) and context.cost("gravity") < cost + 2.5):
        return False
    if value.form != "number":
        return cost <= BESIDE or context.within(-20, 200)
    if context.cost("temp") <= 1.2:
        return cost <= BESIDE or context.within(10, 200)
    return (
        context.within(10, 200)
        if context.previous == "gravity_api"
        else value.is_whole and context.within(20, 200)
    )


def _could_be_the_gravity(context: Context) -> bool:
    """Under "gravity and temperature", the decimal that comes first is the gravity."""
    return context.looks_like_a_gravity or (
        context.is_decimal_within(5, 70) and context.previous != "gravity_api"
    )


def as_sample_temperature(context: Context, cost: float) -> Meaning | None:
    """The "at 68" that follows a gravity."""
    follows_one = context.previous in ("gravity_api", "driver_gravity_60")
    return as_temperature(context, cost) if follows_one and cost < 3 else None


def as_gravity(context: Context, cost: float) -> Meaning | None:
    value = context.value
    if value.form == "code":
        # A well's API number.
        return (OTHER, 0.0) if cost < 1 else None
    if _is_the_gravitys_temperature(context, cost):
        return (
            OTHER if context.previous == "driver_gravity_60" and value.text == "60" else "gravity_temp_f"
        ), 0.0
    if (cost > BESIDE and not context.within(15 if value.is_whole else 5, 90)) or (
        value.is_whole and context.cost("tank", "oil") < cost
    ):
        return None
    if context.cost("corrected") < min(context.cost("sample"), cost + 1.2):
        return "driver_gravity_60", 0.0
    if context.looks_like_a_gravity and cost > 2:
        return "gravity_api", 2 - cost
    return "gravity_api", 1.0 if value.is_whole and cost > BESIDE else 0.0


def _is_the_gravitys_temperature(context: Context, cost: float) -> bool:
    value, temperature, at = context.value, context.cost("temp"), context.cost("at")
    if context.cost("tank", "oil") < cost:
        return False
    if value.form == "fahrenheit":
        return True
    if value.form == "number" and context.previous != "gravity_api":
        at = ABSENT
    if not value.is_whole:
        return temperature < cost and not _could_be_the_gravity(context)
    return min(temperature, at) < cost + 0.6 or (
        context.previous == "gravity_api" and (value.form == "degrees" or temperature < cost + 2)
    )


def as_sample(context: Context, cost: float) -> Meaning | None:
    """Of the sample, a whole number is its temperature and a decimal its gravity."""
    if context.value.form == "code" or cost > 3.5:
        return None
    if context.value.is_whole or context.value.form == "fahrenheit":
        return as_temperature(context, cost)
    return as_gravity(context, cost) if context.within(5, 90) else None


def as_corrected(context: Context, cost: float) -> Meaning | None:
    return ("driver_gravity_60", 0.0) if context.is_decimal_within(5, 90) and cost < 2 else None


def as_sediment(context: Context, cost: float) -> Meaning | None:
    if context.value.form != "number" or not context.within(-1, 99):
        return None
    likely = context.within(0, 10) and (not context.value.is_whole or context.value.text == "0" or cost < 1.2)
    return ("bsw_pct", 0.0) if likely or cost < BESIDE else None


def as_seal(context: Context, cost: float) -> Meaning | None:
    value = context.value
    is_code = value.form == "code"
    if is_code and not context.is_seal_shaped and cost > 2.5:
        return None
    if not (is_code or (value.form == "number" and value.is_whole and len(value.text) > 2)):
        return None
    labelled = context.cost("seal") < (4 if is_code else 1.5)
    follows_one = context.previous in SEALS and len(value.text) > 4 and cost < 1
    if not (
        labelled
        or follows_one
        or (context.is_seal_shaped and cost <= (2.5 if value.known and not value.is_whole else 1.3))
    ):
        return None
    off = min(context.cost("off"), context.cost("open", "from") + 1)
    on = min(context.cost("on"), context.cost("close", "to") + 1)
    if min(off, on) > cost + 3.2 or abs(off - on) < 0.05 or (max(off, on) < cost + 0.1 and min(off, on) >= 1):
        return SEAL, UNSIDED
    return ("seal_off" if off < on else "seal_on"), min(off, on) - cost


def as_barrels(context: Context, cost: float) -> Meaning | None:
    value = context.value
    if (
        value.form == "code"
        and value.is_whole
        and len(value.text) == 5
        and cost < 0.3
        and context.cost("meter") > 3
    ):
        return "driver_bbl", 0.0
    if value.form != "number" or (value.is_clock_like and value.text[0] == "0"):
        return None
    side, drivers = context.cost("open", "close"), context.cost("gross", "gauger")
    if max(context.cost("meter"), side) < cost + 1:
        return as_meter(context, cost)
    is_named = context.cost("barrels") < cost + 0.8 and cost < (0.2 if context.within(0, 15) else 0.9)
    if (value.is_whole and cost > 3) or not (is_named or context.within(100 if value.is_whole else 15, 1500)):
        return None
    field, distance = _other_barrels(context)
    # The driver's net is still the net.
    if distance < min(cost + 2.2, (context.cost("gross") if field == "driver_net_bbl" else drivers) + 0.3):
        return field, 0.0
    if drivers > cost + 1 and side < cost + 0.3:
        return as_meter(context, cost) or (STOCK, 0.0)
    is_round = value.is_whole and int(value.text) % 10 == 0 and int(value.text) >= 100
    if (
        drivers > cost + 1
        and is_round
        and (
            context.previous in ("tank_id", "tank_size_bbl")
            or context.cost("tank") < cost + 1
            or (cost >= TRAILING and value.text in _TANK_SIZES)
        )
    ):
        return "tank_size_bbl", 0.0
    return "driver_bbl", 0.0


def _other_barrels(context: Context) -> Meaning:
    """The nearest sign that these barrels are not the load's gross."""
    rivals = (
        ("driver_net_bbl", context.cost("net")),
        (OTHER, context.cost("standard", "water", "corrected")),
        (STOCK, context.cost("standing", "earlier", "measure" if context.cost("gross") else "")),
        ("tank_size_bbl", context.cost("size") if context.value.is_whole else ABSENT),
        (TOTAL, context.cost("total")),
    )
    return min(rivals, key=lambda rival: rival[1])


def as_load(context: Context, cost: float) -> Meaning | None:
    """As in "hauled 183.4", where only the figure's size and its decimals speak for barrels."""
    return as_barrels(context, cost) if context.is_decimal_within(90, 700) and cost < 2.5 else None


def as_meter(context: Context, cost: float) -> Meaning | None:
    value = context.value
    if value.form not in ("number", "code") or cost > 4:
        return None
    opening, closing = context.cost("open", "earlier", "on", "from"), context.cost("close", "off", "to")
    if min(opening, closing) < cost + 3 and value.text.replace(".", "").isdigit():
        return ("opening_meter_bbl" if opening < closing else "closing_meter_bbl"), 0.0
    return ("meter_id", 0.5) if "." not in value.text and context.cost("meter") < 1 else None
