"""A walk works out plans ahead, with time that it has to spare."""

import pytest

import tileloom as tl
from tileloom.engine import lookahead


def surveyed(built, *, broken=None, **options):
    """A world that notes each region's column as it is built."""

    class Surveyed(tl.Stage):
        def plans(self, context):
            return {"survey": tl.Plan(self._survey, size=96)}

        def _survey(self, context, region):
            built.append(region.x // 96)
            if region.x // 96 == broken:
                raise ValueError("no survey")

        def apply(self, area):
            area.plan("survey")

    return tl.World([Surveyed()], seed=1, **options)


@pytest.fixture(autouse=True)
def _all_the_time_in_the_world(monkeypatch):
    monkeypatch.setattr(lookahead, "ALLOWANCE", 1e9)


@pytest.mark.parametrize(("way", "furthest"), [(1, 4), (-1, 5)])
def test_a_step_works_out_each_region_ahead_once(way, furthest):
    world = surveyed(built := [])
    for step in range(10):
        world.read(way * 32 * step, 32, 32, 32)
    assert max(way * col for col in built) == furthest
    assert len(built) == len(set(built))


@pytest.mark.parametrize("places", [(0, 0), (1000, 0), (0, 200)])
def test_reads_that_are_no_walk_work_out_only_what_they_need(places):
    world = surveyed(built := [])
    for x in places:
        world.read(x, 32, 32, 32)
    assert set(built) == {x // 96 for x in places}


@pytest.mark.parametrize("limit", [{"cache_bytes": 0}, {"bounds": (0, 0, 96, 96)}, "time"])
def test_it_keeps_within_the_cache_the_map_and_its_time(limit, monkeypatch):
    if limit == "time":
        monkeypatch.setattr(lookahead, "perf_counter", lambda: 1e12)
    world = surveyed(built := [], **({} if limit == "time" else limit))
    for x in 0, 32, 64:
        world.read(x, 32, 32, 32)
    assert set(built) == {0}


def test_a_broken_region_fails_only_the_read_that_needs_it():
    world = surveyed(built := [], broken=1)
    for x in 0, 32, 64:
        world.read(x, 32, 32, 32)
    assert 1 in built
    with pytest.raises(ValueError, match="no survey"):
        world.read(96, 32, 32, 32)


def test_a_walk_gives_the_tiles_of_one_read():
    walked, whole = (tl.load("overworld", 1) for _ in range(2))
    surface = whole.read(0, 0, 640, 64).layers["surface"]
    for x in range(0, 640, 64):
        assert (walked.read(x, 0, 64, 64).layers["surface"] == surface[:, x : x + 64]).all()
