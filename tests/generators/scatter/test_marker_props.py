import numpy as np
import pytest
from numpy.testing import assert_array_equal

import tileloom as tl
from tileloom.engine.features import touching


class Marks(tl.Stage):
    """Rats and ogres, with some tiles that hold both, and a kind that has no clip."""

    writes = ("markers",)

    def apply(self, area):
        for draw, kind in enumerate(["rat", "ogre", "town"]):
            y, x = np.nonzero(area.random(draw) < 0.2)
            area.add_markers(kind, x + area.rect.x, y + area.rect.y)


def world_of(**options):
    stage = tl.MarkerProps(**{"footprints": {"Ogre": (12, 8), "rat": (12, 8)}} | options)
    return tl.World([Marks(), stage], seed=1, kinds=["floor"])


def test_each_tile_with_a_marker_of_a_clips_name_gets_one_prop_in_its_middle():
    world = world_of()
    patch = world.read(-10, -10, 20, 20)
    shown = {(m.kind, m.x, m.y) for m in patch.markers if m.kind != "town"}
    props = [
        (world.clips[clip].name.lower(), (x - 2) / 16, (y - 4) / 16)
        for clip, x, y in patch.props[["clip", "x", "y"]].tolist()
    ]
    assert set(props) < shown
    assert sorted(prop[1:] for prop in props) == sorted({marker[1:] for marker in shown})


@pytest.mark.parametrize("corner", [-9, 10**12])
@pytest.mark.parametrize("side", [12, 17, 49, 70])
def test_props_are_the_same_in_any_piece(side, corner):
    world = world_of(footprints={"ogre": (side, side), "rat": (side, side)})
    window = tl.Rect(corner, corner, 18, 18)
    whole = world.props_in(*window.grown(5))
    for piece in window.pieces(5, 4):
        world.clear_cache()
        assert_array_equal(world.props_in(*piece), touching("props", whole, piece))


def test_props_block_only_if_asked_and_only_chooses_them():
    assert world_of().read(0, 0, 20, 20).walkable.all()
    patch = world_of(only=["rat"], decoration=False).read(0, 0, 20, 20)
    rats = [[m.y, m.x] for m in patch.markers if m.kind == "rat"]
    assert np.argwhere(~patch.walkable).tolist() == rats


@pytest.mark.parametrize("preset", ["dungeon", "caves"])
def test_the_presets_have_a_drawing_for_all_that_they_spawn_and_saves_keep_it(preset, tmp_path):
    world = tl.load(preset, seed=1)
    spawner = world.recipe.stages[-2]
    tables = getattr(spawner, "spawns", [spawner])
    assert {kind for table in tables for kind in table.weights} <= {c.name for c in world.clips}
    picture = tl.render(world, *world.bounds, scale=8)
    assert (picture != tl.render(world, *world.bounds, scale=8, until=spawner.name)).any()
    world.save(tmp_path / "game.tileloom")
    assert (tl.render(tl.load(tmp_path / "game.tileloom"), *world.bounds, scale=8) == picture).all()
