"""Points along a path: enough to tell where it lies, without drawing it."""

import cmath
import math
import re
from collections.abc import Iterator

from tileloom.art.plates.geometry import NUMBER, Point, numbers

_COMMAND = re.compile(r"([MLHVCSQTAZ])([^MLHVCSQTAZ]*)", re.IGNORECASE)
_ARGUMENTS = {"M": 2, "L": 2, "H": 1, "V": 1, "C": 6, "S": 4, "Q": 4, "T": 2, "A": 7}
# An arc's two flags need no space after them: "a5 5 0 0110 0".
_VALUE, _FLAG = rf"[\s,]*+((?>{NUMBER.pattern}))", r"[\s,]*+([01])"
_ARC = re.compile(_VALUE * 3 + _FLAG * 2 + _VALUE * 2)
_CURVE_STEPS, _ARC_STEPS = 8, 16


def path_points(data: str) -> list[Point]:
    """The corners of the path `data`, and points on its curves.

    >>> path_points("m1 1h4v2H1z")
    [(1.0, 1.0), (5.0, 1.0), (5.0, 3.0), (1.0, 3.0)]
    """
    points: list[complex] = []
    here = start = handle = 0j
    previous = ""
    for letter, values in _segments(data):
        command, origin = letter.upper(), here if letter.islower() else 0j
        given = [origin + complex(x, y) for x, y in zip(values[::2], values[1::2], strict=False)]
        if command == "Z":
            here = start
        elif command in "CSQT":
            if command in "ST":
                follows = previous in (("C", "S") if command == "S" else ("Q", "T"))
                given.insert(0, 2 * here - handle if follows else here)
            points += (
                _on_curve([here, *given], (i + 1) / _CURVE_STEPS) for i in range(_CURVE_STEPS)
            )
            handle, here = given[-2:]
        else:
            if command == "A":
                given = _arc(here, origin + complex(*values[5:]), *values[:5])
            elif command == "H":
                given = [complex(origin.real + values[0], here.imag)]
            elif command == "V":
                given = [complex(here.real, origin.imag + values[0])]
            points += given
            here = given[-1]
            start = here if command == "M" else start
        previous = command
    return [(point.real, point.imag) for point in points]


def _segments(data: str) -> Iterator[tuple[str, list[float]]]:
    for letter, text in _COMMAND.findall(data):
        if letter in "Zz":
            yield letter, []
        elif letter in "Aa":
            position = 0
            while arc := _ARC.match(text, position):
                yield letter, numbers(" ".join(arc.groups()))
                position = arc.end()
        else:
            values, count = numbers(text), _ARGUMENTS.get(letter.upper(), 2)
            for first in range(0, len(values) - count + 1, count):
                yield letter, values[first : first + count]
                letter = {"M": "L", "m": "l"}.get(letter, letter)


def _on_curve(controls: list[complex], t: float) -> complex:
    s = 1 - t
    if len(controls) == 3:
        return s * s * controls[0] + 2 * s * t * controls[1] + t * t * controls[2]
    a, b, c, d = controls
    return s * s * (s * a + 3 * t * b) + t * t * (3 * s * c + t * d)


def _arc(start: complex, end: complex, *shape: float) -> list[complex]:
    """Solved where the ellipse is the unit circle, and then stretched and turned back."""
    rx, ry, degrees, large, clockwise = abs(shape[0]), abs(shape[1]), *shape[2:]
    if min(rx, ry, abs(start - end)) < 1e-9:
        return [end]
    turn = cmath.rect(1, math.radians(degrees))
    half = (start - end) / 2 / turn
    half = complex(half.real / rx, half.imag / ry)
    growth = max(abs(half), 1)  # Radii too short to span the ends grow until they do.
    half /= growth
    centre = half * 1j * math.sqrt(max(1 / abs(half) ** 2 - 1, 0))
    centre *= 1 if large == clockwise else -1
    sweep = cmath.phase((-half - centre) / (half - centre)) % math.tau
    sweep -= 0 if clockwise else math.tau
    spokes = (cmath.rect(1, sweep * step / _ARC_STEPS) for step in range(1, _ARC_STEPS))
    ring = ((centre + (half - centre) * spoke) * growth for spoke in spokes)
    return [*((start + end) / 2 + complex(p.real * rx, p.imag * ry) * turn for p in ring), end]
