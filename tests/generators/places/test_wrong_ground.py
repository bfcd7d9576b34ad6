"""Towns in recipes that a user has changed."""

import numpy as np
import pytest

import tileloom as tl
from tileloom.recipe.preset_files import preset_path


def changed(tmp_path, seed, *swaps):
    text = preset_path("overworld").read_text("utf-8")
    for old, new in swaps:
        assert old in text
        text = text.replace(old, new)
    (tmp_path / "mine.toml").write_text(text, "utf-8")
    return tl.load(tmp_path / "mine.toml", seed)


def test_no_house_stands_in_water_that_the_stage_was_not_told_of(tmp_path):
    world = changed(tmp_path, 23, ('rivers = "rivers"\n', ""))
    window = -400, -400, 800, 800
    before, after = (world.read(*window, until=stage).layers for stage in ("rivers", "towns"))
    roofs = after["surface"] == world.surfaces.value("roof")
    assert not world.kinds.walkable[before["ground"][roofs]].all()
    assert np.all(world.kinds.walkable[after["ground"][roofs]])


@pytest.mark.parametrize("seed", [2, 5, 6])
def test_the_presets_advice_puts_its_pins_on_one_mainland(tmp_path, seed):
    raised = "abroad + 0.04 + 0.6 * max(1 - from_home / 700, 0)"
    lowered = "ranges + 0.8 * grain - 6 * max(1 - from_home / 160, 0)"
    world = changed(
        tmp_path,
        seed,
        ("# pins =", "pins ="),
        ("abroad + 0.04", raised),
        ("ranges + 0.8 * grain", lowered),
    )
    assert world.spawn() == (0, 0)
    assert world.field("elevation").grid(-100, -100, 200, 200).min() > 0
    assert world.path((0, 0), (90, -40))


@pytest.mark.parametrize("seed", [2, 6, 9])
def test_a_river_that_it_knows_of_runs_on_through_a_town(seed):
    world = tl.load("overworld", seed)
    window = tl.Rect(*world.spawn(), 0, 0).grown(60)
    river = tl.wetness_grid(world.plan("rivers"), *window) >= tl.Wetness.RIVER
    layers = world.read(*window).layers
    assert (river & layers["reserved"]).any()
    assert not world.kinds.walkable[layers["ground"][river]].any()
