"""Each stage's output for given parameters is part of the save format, so it is pinned here.

`.ci/run` repeats this file without optimisation, for a generic processor, and interpreted.
To pin a new stage or preset, run: python tests/test_golden.py
"""

import json
from pathlib import Path

import pytest

import tileloom as tl

PINS = Path(__file__).with_name("golden.json")


def digests(preset):
    """The digest after each stage, across the origin or a corner, and the whole far away."""
    world = tl.load(preset, "golden", threads=1)
    x, y = world.bounds[:2] if world.bounds else (-24, -20)
    found = {
        step.stage.name: world.read(x, y, 48, 40, until=step.stage.name).digest()[:16]
        for step in world.pipeline.steps
    }
    found["far away"] = world.read(-(10**12), 10**12, 24, 20).digest()[:16]
    # Sprites are left out: another release of the rasteriser may shade their edges otherwise.
    scene = tl.scene(world, x + 20, y + 20, 6, 4)
    tiles = tl.draw_scene(tl.Scene(scene.window, scene.sheet, scene.layers))
    found["tiles drawn"] = tl.pixel_digest(tiles)[:16]
    return found


@pytest.mark.parametrize("preset", tl.presets())
def test_every_stage_gives_its_pinned_bits(preset):
    assert digests(preset) == json.loads(PINS.read_text())[preset]


if __name__ == "__main__":
    PINS.write_text(json.dumps({name: digests(name) for name in tl.presets()}, indent=2) + "\n")
