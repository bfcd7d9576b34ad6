import math
from fractions import Fraction

import numpy as np
import pytest
from scipy import ndimage

import tileloom as tl
from tileloom.generators.cells.painter import Painter

KINDS = ["grass", "sand", "water", "deep_water", "ice"]
FILLS = [tl.Fill(kind=kind) for kind in KINDS]
BOUNDS = (0, 0, 64, 64)


def infected(bounds=None, seed=2, size=4, warp=0, **parameters):
    infection = tl.Infection(**{"biomes": FILLS} | parameters)
    stage = tl.Cells(size=size, warp=warp, infections=[infection])
    return tl.World([stage], seed=seed, bounds=bounds, kinds=KINDS)


def rings(patients, most):
    steps, ring = {}, set(patients)
    for step in range(most + 1):
        steps |= dict.fromkeys(ring, step)
        ring = {other for cell in ring for other in cell.neighbours} - steps.keys()
    return steps


@pytest.mark.parametrize("decay", ["0", "0.3", "0.5", "1", "2.5"])
@pytest.mark.parametrize("bounds", [None, BOUNDS])
def test_a_cell_takes_the_biome_of_its_steps_from_the_nearest_patient(decay, bounds):
    at = [(3, 3), (40, 30)]
    world = infected(bounds, decay=float(decay), at=at)
    cells, ground = tl.cells_of(world), world.read(-40, -40, 104, 104).layers["ground"]
    for cell, steps in rings([cells.at(*tile) for tile in at], 15).items():
        biome = min(math.floor(steps * Fraction(decay)), 4)
        assert cell.biomes == (biome,)
        if tl.Rect(-40, -40, 104, 104).contains(*cell.origin):
            assert ground[cell.origin[1] + 40, cell.origin[0] + 40] == biome


@pytest.mark.parametrize(("x", "warp"), [(0, 0), (0, 4), (2**39, 0)])
def test_scattered_outbreaks_spread_across_region_borders(x, warp):
    cells = tl.cells_of(infected(spacing=30, warp=warp))
    patients = [cell for cell in cells.within(x - 90, x - 90, 180, 180) if cell.biomes == (0,)]
    assert 25 <= len(patients) <= 49
    steps = rings(patients, 3)
    for cell in cells.within(x - 40, x - 40, 80, 80):
        assert cell.biomes == (steps.get(cell, 4),)


def test_a_bounded_map_has_one_seeded_patient_zero():
    def patient(seed):
        cells = tl.cells_of(infected(BOUNDS, seed)).within(*BOUNDS)
        (zero,) = [cell for cell in cells if cell.biomes == (0,)]
        return zero.origin

    assert patient(1) == patient(1)
    assert len({patient(seed) for seed in range(5)}) == 5


def test_chance_thins_the_outbreaks():
    def grass(chance):
        return (
            infected(spacing=16, chance=chance).read(0, 0, 256, 256).layers["ground"] == 0
        ).sum()

    assert grass(0) == 0
    assert grass(0.5) / grass(1) == pytest.approx(0.5, abs=0.15)


def test_later_infections_paint_over_earlier_ones_and_empty_biomes_do_not():
    layers = [tl.Infection(biomes=[FILLS[1]]), tl.Infection(biomes=[FILLS[2], []], at=[(9, 9)])]
    world = tl.World([tl.Cells(size=8, infections=layers)], seed=1, kinds=KINDS, bounds=BOUNDS)
    expected = np.ones((64, 64))
    x, y = tl.cells_of(world).at(9, 9).tiles.T
    expected[y, x] = 2
    assert (world.read(*BOUNDS).layers["ground"] == expected).all()


@pytest.mark.parametrize("preset", ["islands", "island", "glaciers", "dunes"])
def test_presets_have_no_seams(preset):
    world = tl.load(preset, seed=1)
    assert tl.verify(world, (-48, -48, 96, 96)) is None
    assert len(np.unique(world.read(0, 0, 400, 400).layers["ground"])) >= 4


def test_the_cracks_in_glaciers_do_not_break_into_beads():
    world = tl.load("glaciers", seed=1)
    ground = world.read(0, 0, 400, 400).layers["ground"]
    ice, water, deep = (ground == world.kinds.value(k) for k in ("ice", "water", "deep_water"))
    for crack in ice | water | deep, water | deep:
        assert ndimage.label(crack)[1] - ndimage.label(crack, np.ones((3, 3)))[1] < 10


@pytest.mark.parametrize(
    ("parameters", "message"),
    [
        ({"biomes": []}, "biomes: needs at least one biome"),
        ({"decay": -1}, "decay: should be greater than or equal to 0, got -1"),
        ({"decay": 0.001}, "4,000 steps"),
        ({"spacing": 2}, "spacing must be at least a cell"),
        ({"at": [(64, 0)], "bounds": BOUNDS}, "outside the map"),
        ({"on": ["gras"]}, r"infections\[1\]: unknown kind 'gras'"),
    ],
)
def test_bad_infections_name_their_cause(parameters, message):
    with pytest.raises(tl.TileloomError, match=message):
        infected(**parameters)


@pytest.mark.parametrize("bounds", [None, (-150, -150, 300, 300)])
def test_where_keeps_only_the_outbreaks_that_the_fields_allow(bounds):
    def patients(**where):
        infection = tl.Infection(biomes=[FILLS[1], []], spacing=24, **where)
        stage, fields = (
            tl.Cells(size=4, infections=[infection]),
            {"heat": tl.PerlinField(scale=0.01)},
        )
        world = tl.World([stage], seed=2, bounds=bounds, kinds=KINDS, fields=fields)
        painted = world.read(-150, -150, 300, 300).layers["ground"] == 1
        return painted, world.field("heat").grid(-150, -150, 300, 300)

    (every, heat), (hot, _), (cold, _) = (
        patients(**where) for where in ({}, {"where": "heat > 0"}, {"where": "heat <= 0"})
    )
    assert ((hot | cold) == every).all()
    assert heat[hot].mean() > 0.05
    assert heat[cold].mean() < -0.05


@pytest.mark.parametrize("decay", [1e-12, 0.3, 1, 2])
def test_skipping_what_is_far_from_landmarks_changes_no_tile(decay, monkeypatch):
    def ground():
        infection = tl.Infection(biomes=[*FILLS[1:3], []], decay=decay, spacing=150, on=["grass"])
        world = tl.World([tl.Cells(size=5, warp=5, infections=[infection])], seed=1, kinds=KINDS)
        pieces = tl.Rect(-160, -160, 320, 320).pieces(20, 20)
        return np.array([world.read(*piece).layers["ground"] for piece in pieces])

    skipping = ground()
    monkeypatch.setattr(Painter, "_may_paint", lambda *_: True)
    assert skipping.any()
    assert (ground() == skipping).all()
