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
    # Built places
    "dune": Entry("#dcae62", True, 35, "sand"),
    "cave_floor": Entry("#6f6152", True, 42, "soil"),
    "cave_wall": Entry("#4c4450", False, 85, "cliff"),
    "pavement": Entry("#b5ada0", True, 72, "floor"),
    "planks": Entry("#b08452", True, 74, "floor"),
    "field": Entry("#c9a648", True, 76, "soil"),
    "road": Entry("#b89a68", True, 101, "soil"),
    "street": Entry("#8f8a86", True, 102, "floor"),
    "main_street": Entry("#a89c88", True, 103, "floor"),
    "bridge": Entry("#9a6a3c", True, 104, "floor"),
    "fence": Entry("#a87c4c", False, 119, "wall"),
    "house_wall": Entry("#d8c8a4", False, 121, "wall"),
    "roof": Entry("#b0523c", False, 122, "wall"),
    "door": Entry("#7a4a26", True, 130, "plain"),
    "stairs_up": Entry("#d8d0b8", True, 131, "plain"),
    "stairs_down": Entry("#2a2430", True, 132, "plain"),
    "entrance": Entry("#8c8894", True, 134, "plain"),
    "ore": Entry("#e0b040", False, 133, "plain"),
}
