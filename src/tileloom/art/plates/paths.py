"""Points along a path: enough to tell where it lies, without drawing it.

Points are complex numbers here, but are only added and scaled. Their products and sizes are
left to C, and would differ from machine to machine.
"""

import math
import re
from collections.abc import Iterator
from itertools import pairwise

from tileloom.art.plates.geometry import NUMBER, Matrix, Point, numbers, rotation

_COMMAND = re.compile(r"([MLHVCSQTAZ])([^MLHVCSQTAZ]*)", re.IGNORECASE)
_ARGUMENTS = {"M": 2, "L": 2, "H": 1, "V": 1, "C": 6, "S": 4, "Q": 4, "T": 2, "A": 7}
# An arc's two flags need no space after them: "a5 5 0 0110 0".
_VALUE, _FLAG = rf"[\s,]*+((?>{NUMBER.pattern}))", r"[\s,]*+([01])"
_ARC = re.compile(_VALUE * 3 + _FLAG * 2 + _VALUE * 2)
_CURVE_STEPS, _ARC_HALVINGS = 8, 4


def path_outlines(data: str) -> list[list[Point]]:
    """For each part of the path `data`, its corners and points on its curves.

    >>> path_outlines("m1 1h4v2zM0 0H1")
    [[(1.0, 1.0), (5.0, 1.0), (5.0, 3.0), (1.0, 1.0)], [(0.0, 0.0), (1.0, 0.0)]]
    """
    points: list[complex] = []
    outlines = [points]
    here = start = handle = 0j
    previous = ""
    for letter, values in _segments(data):
        command, origin = letter.upper(), here if letter.islower() else 0j
        given = [origin + complex(x, y) for x, y in zip(values[::2], values[1::2], strict=False)]
        if command == "M":
            outlines.append(points := [])
        if command == "Z":
            points.append(here := start)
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
    return [[(point.real, point.imag) for point in part] for part in outlines if part]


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
    """Halve the arc again and again, which needs no angles.

       .--m--.
     /    |    \\       The bulge is how far the middle m lies from the chord, in half chords,
    s-----+-----e      once the ellipse is squeezed to a circle. A half circle's is 1.
    """
    rx, ry, degrees, large, clockwise = abs(shape[0]), abs(shape[1]), *shape[2:]
    if min(rx, ry) < 1e-9:
        return [end]
    to_circle = Matrix(a=1 / rx, d=1 / ry) @ rotation(-degrees)
    [(x, y)] = to_circle.apply([((end - start).real / 2, (end - start).imag / 2)])
    # Radii too short to span the ends grow until they do.
    if (half_chord := min(math.sqrt(x * x + y * y), 1)) < 1e-18:
        return [end]
    bulge = half_chord / (1 + math.sqrt(1 - half_chord * half_chord))
    bulge = (1 / bulge if large else bulge) * (1 if clockwise else -1)
    across = rotation(degrees) @ Matrix(0, -ry, rx, 0) @ to_circle
    right, down = complex(across.a, across.b), complex(across.c, across.d)
    points = [start, end]
    for _ in range(_ARC_HALVINGS):
        chords, points = list(pairwise(points)), [start]
        for a, b in chords:
            points += (a + b + ((b - a).real * right + (b - a).imag * down) * bulge) * 0.5, b
        bulge /= 1 + math.sqrt(1 + bulge * bulge)
    return points[1:]
