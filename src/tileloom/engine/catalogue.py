"""The kinds that a recipe can use by name alone."""

from typing import NamedTuple


class Entry(NamedTuple):
    colour: str
    walkable: bool
    order: int
    style: str


CATALOGUE = {
    "deep_water": Entry("#2f6492", False, 0, "deep_water"),
    "water": Entry("#438fb4", False, 10, "water"),
    "ice": Entry("#b4dce9", True, 20, "ice"),
    "sand": Entry("#e6cd96", True, 30, "sand"),
    "soil": Entry("#a27c56", True, 40, "soil"),
    "land": Entry("#7aa953", True, 60, "grass"),
    "grass": Entry("#7aa953", True, 60, "grass"),
    "snow": Entry("#f0f4fa", True, 70, "snow"),
    "rock": Entry("#83808a", False, 80, "cliff"),
    "mountain": Entry("#a39580", False, 90, "cliff"),
    "floor": Entry("#9b9080", True, 45, "floor"),
    "wall": Entry("#696478", False, 100, "wall"),
    # Surfaces
    "wood": Entry("#43804c", False, 110, "trees"),
    "structure": Entry("#a8744a", False, 120, "wall"),
}
