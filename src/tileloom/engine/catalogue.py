"""The kinds that a recipe can use by name alone."""

from typing import NamedTuple


class Entry(NamedTuple):
    colour: str
    walkable: bool
    order: int
    style: str


CATALOGUE = {
    "deep_water": Entry("#2a5f9e", False, 0, "deep_water"),
    "water": Entry("#3f8fc9", False, 10, "water"),
    "ice": Entry("#c4e6f0", True, 20, "ice"),
    "sand": Entry("#e8d08f", True, 30, "sand"),
    "soil": Entry("#9a7048", True, 40, "soil"),
    "land": Entry("#6fae4a", True, 60, "grass"),
    "grass": Entry("#6fae4a", True, 60, "grass"),
    "snow": Entry("#f0f4fa", True, 70, "snow"),
    "rock": Entry("#83808a", False, 80, "cliff"),
    "mountain": Entry("#938a80", False, 90, "cliff"),
    "floor": Entry("#8b8378", True, 45, "floor"),
    "wall": Entry("#4a4658", False, 100, "wall"),
    # Surfaces
    "wood": Entry("#2f7040", False, 110, "trees"),
    "structure": Entry("#a8744a", False, 120, "wall"),
}
