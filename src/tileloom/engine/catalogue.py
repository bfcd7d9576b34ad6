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
    # Built places
    "dune": Entry("#dcae62", True, 35, "sand"),
    "cave_floor": Entry("#6f6152", True, 42, "soil"),
    "cave_wall": Entry("#4c4450", False, 85, "cliff"),
    "pavement": Entry("#b5ada0", True, 72, "floor"),
    "planks": Entry("#b08452", True, 74, "floor"),
    "road": Entry("#b89a68", True, 101, "soil"),
    "street": Entry("#8f8a86", True, 102, "floor"),
    "main_street": Entry("#a89c88", True, 103, "floor"),
    "bridge": Entry("#9a6a3c", True, 104, "floor"),
    "house_wall": Entry("#d8c8a4", False, 121, "wall"),
    "roof": Entry("#b0523c", False, 122, "wall"),
    "door": Entry("#7a4a26", True, 130, "plain"),
    "stairs_up": Entry("#d8d0b8", True, 131, "plain"),
    "stairs_down": Entry("#2a2430", True, 132, "plain"),
    "ore": Entry("#e0b040", False, 133, "plain"),
}
