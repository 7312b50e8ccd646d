"""Temperature and pressure factors for crude oil. The only floating point in the engine is here.

Densities are kg/m3, temperatures degrees F and pressures psig.
"""

from math import exp
from typing import NamedTuple

BASE_F = 60
K0 = 341.0957

# API MPMS 11.1 (2004).
_BASE_F_1968 = 60.0068749
_SHIFT = 0.01374979547
_SCALE = (-0.148759, -0.267408, 1.080760, 1.269056, -4.089591, -1.871251, 7.438081, -3.536296)
_TEMPERATURES = (-58.0, 302.0)
_PRESSURES = (0.0, 1500.0)
_BASE_DENSITIES = (610.6, 1163.5)
_OBSERVED_DENSITIES = (470.5, 1201.8)
_PASSES = 15


class OutOfLimitsError(ValueError):
    """The method gives no answer for this temperature, pressure or gravity."""

    def __init__(self, quantity: str, message: str) -> None:
        super().__init__(message)
        self.quantity = quantity


class Factors(NamedTuple):
    ctl: float
    cpl: float
    alpha: float
    compressibility: float


def density(api: float, water: float) -> float:
    if api <= -131.5:
        raise OutOfLimitsError("gravity", f"no liquid has a gravity of {api:g} API")
    return 141.5 / (api + 131.5) * water


def gravity(rho: float, water: float) -> float:
    return 141.5 * water / rho - 131.5


def hydrometer_factor(temp: float) -> float:
    """For the expansion of a glass hydrometer."""
    return 1 - 0.00001278 * (temp - BASE_F) - 0.0000000062 * (temp - BASE_F) ** 2


def lcm4_ctl(rho60: float, temp: float, k0: float) -> float:
    x = k0 / rho60**2 * (temp - BASE_F)
    if abs(x) > 0.5:
        raise OutOfLimitsError("temperature", f"the formula has no answer at {temp:g} F for this gravity")
    return exp(-x * (1 + 0.8 * x))


def lcm4_base_density(observed: float, temp: float, k0: float) -> float:
    rho60 = observed
    for _ in range(200):
        previous, rho60 = rho60, observed / lcm4_ctl(rho60, temp, k0)
        if abs(rho60 - previous) < 1e-10:
            return rho60
    raise OutOfLimitsError("gravity", "no gravity at 60 F gives this observed gravity")


def _within(quantity: str, value: float, limits: tuple[float, float], unit: str) -> None:
    if not limits[0] <= value <= limits[1]:
        name = "density" if quantity == "gravity" else quantity
        span = f"{limits[0]:g} to {limits[1]:g} {unit}"
        raise OutOfLimitsError(quantity, f"MPMS 11.1 covers a {name} of {span}, and this is {value:g}")


def _scale_of_1968(temp: float) -> float:
    celsius = (temp - 32) / 1.8
    shift = sum(a * (celsius / 630) ** power for power, a in enumerate(_SCALE, 1))
    return 1.8 * (celsius - shift) + 32


def mpms_factors(rho60: float, temp: float, pressure: float = 0, k0: float = K0) -> Factors:
    """Section 11.1.6.1: from base conditions to a temperature and pressure."""
    pressure = max(pressure, 0)
    _within("temperature", temp, _TEMPERATURES, "F")
    _within("pressure", pressure, _PRESSURES, "psig")
    _within("gravity", rho60, _BASE_DENSITIES, "kg/m3")
    t68 = _scale_of_1968(temp)
    a = _SHIFT / 2 * k0 / rho60**2
    rho68 = rho60 * (1 + (exp(a * (1 + 0.8 * a)) - 1) / (1 + 2 * a * (1 + 1.6 * a)))
    alpha = k0 / rho68**2
    rise = t68 - _BASE_F_1968
    ctl = exp(-alpha * rise * (1 + 0.8 * alpha * (rise + _SHIFT)))
    compressibility = exp(-1.9947 + 0.00013427 * t68 + (793920 + 2326 * t68) / rho68**2)
    return Factors(ctl, 1 / (1 - 0.00001 * compressibility * pressure), alpha, compressibility)


def mpms_base_density(observed: float, temp: float, pressure: float = 0, k0: float = K0) -> float:
    """Section 11.1.6.2: from an observed density to the density at 60 F and 0 psig."""
    pressure = max(pressure, 0)
    _within("temperature", temp, _TEMPERATURES, "F")
    _within("gravity", observed, _OBSERVED_DENSITIES, "kg/m3")
    rho60 = observed
    for _ in range(_PASSES):
        rho60 = min(max(rho60, _BASE_DENSITIES[0]), _BASE_DENSITIES[1])
        found = mpms_factors(rho60, temp, pressure, k0)
        ctpl = found.ctl * found.cpl
        if abs(observed - rho60 * ctpl) < 1e-6:
            return rho60
        u = found.alpha * (temp - BASE_F)
        by_pressure = 2 * found.cpl * pressure * found.compressibility * (7.93920 + 0.02326 * temp) / rho60**2
        rho60 += (observed / ctpl - rho60) / (1 + 2 * u * (1 + 1.6 * u) - by_pressure)
    raise OutOfLimitsError("gravity", "its density at 60 F is outside what MPMS 11.1 covers")
