"""Each stage's output for given parameters is part of the save format, so it is pinned here.

`.ci/run` repeats this file without optimisation, for a generic processor, and interpreted.
To pin a new stage or preset, run: python tests/test_golden.py
"""

import json
from itertools import product
from pathlib import Path

import pytest

import tileloom as tl
from tileloom.recipe.parts import part_types
from tileloom.recipe.reader import read_recipe

PINS = Path(__file__).with_name("golden.json")


CASES = [*tl.presets(), "handmade"]
# The overworld's origin has no town, so these pin its people: a square, a bridge, ore, a dungeon.
PLACES = (-524, 122, 70, 34), (-454, 160, 30, 30)


def world_of(case):
    if case != "handmade":
        return tl.load(case, "golden", threads=1)
    names = "sand", "water", "mountain", "land"
    pairs = (corners for other in (1, 2, 3) for corners in product((0, other), repeat=4))
    repair = tl.Repair(
        drawable=tl.DrawablePatterns(type="corner", patterns=list(pairs), parents=[0, 0, 0, 0]),
        ground_terrains={name: terrain for terrain, name in enumerate(names)},
        becomes=[tl.Kind(name=name) for name in names],
    )
    stamp = tl.Map(
        text="~=~\n#.#", legend={"~": "water", "=": "bridge", "#": "mountain", ".": "land"}
    )
    return tl.World([tl.Terrain(), stamp, repair], "golden", threads=1)


def digests(case):
    """The digest after each stage, across the origin or a corner, and the whole far away."""
    world = world_of(case)
    x, y = world.bounds[:2] if world.bounds else (-24, -20)
    found = {
        step.stage.name: world.read(x, y, 48, 40, until=step.stage.name).digest()[:16]
        for step in world._pipeline.steps
    }
    found["far away"] = world.read(-(10**12), 10**12, 24, 20).digest()[:16]
    if case == "overworld":
        patches = [world.read(*window) for window in PLACES]
        assert {"town", "dungeon"} <= {marker.kind for patch in patches for marker in patch.markers}
        found["places"] = [patch.digest()[:16] for patch in patches]
    # Sprites are left out: another release of the rasteriser may shade their edges otherwise.
    scene = tl.scene(world, x + 20, y + 20, 6, 4)
    tiles = tl.draw_scene(tl.Scene(scene.window, scene.sheet, scene.layers))
    found["tiles drawn"] = tl.pixel_digest(tiles)[:16]
    return found


@pytest.mark.parametrize("case", CASES)
def test_every_stage_gives_its_pinned_bits(case):
    assert digests(case) == json.loads(PINS.read_text())[case]


def test_every_type_of_stage_and_field_is_pinned():
    recipes = [*map(read_recipe, tl.presets()), world_of("handmade").recipe]
    stages = [
        part for recipe in recipes for stage in recipe.stages for part in (stage, *stage.parts())
    ]
    fields = [field for recipe in recipes for field in recipe.fields.values()]
    assert set(map(type, stages + fields)) == {
        *part_types(tl.Stage).values(),
        *part_types(tl.Field).values(),
    }


if __name__ == "__main__":
    PINS.write_text(json.dumps({name: digests(name) for name in CASES}, indent=2) + "\n")
