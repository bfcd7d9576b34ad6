import numpy as np
import pytest
from numpy.testing import assert_array_equal
from scipy.spatial import Delaunay, Voronoi

import tileloom as tl

FAR = 2**40 - 1000


def cells(seed=1, bounds=None, **parameters):
    return tl.cells_of(tl.World([tl.Cells(**parameters)], seed=seed, bounds=bounds))


def nearest(origins, window):
    """Brute force. The origins come in reading order, so the first wins a tie."""
    tiles = np.array(list(tl.Rect(*window).points()))
    return tiles, ((tiles[:, None] - np.array(origins)) ** 2).sum(2).argmin(1)


@pytest.mark.parametrize(
    ("size", "x"), [(2, -20), (3, 100), (8, -20), (8, FAR), (5, -FAR), (32, 1000)]
)
def test_each_tile_belongs_to_its_nearest_site(size, x):
    world = cells(size=size)
    window = tl.Rect(x, x, 40, 40)
    around = world.within(*window.grown(3 * size))
    tiles, owners = nearest([cell.origin for cell in around], window)
    for number, cell in enumerate(around):
        own = [tile for tile in cell.tiles.tolist() if window.contains(*tile)]
        assert own == tiles[owners == number].tolist()


@pytest.mark.parametrize(
    ("w", "h", "count"),
    [(30, 20, 1), (30, 20, 2), (30, 20, 7), (41, 23, 97), (9, 7, 63), (1, 50, 9), (200, 2, 33)],
)
def test_a_bounded_map_has_exactly_its_count(w, h, count):
    bounds = (-7, 5, w, h)
    found = cells(bounds=bounds, count=count).within(*bounds)
    assert len(found) == count
    tiles, owners = nearest([cell.origin for cell in found], bounds)
    area = 0
    for number, cell in enumerate(found):
        assert_array_equal(cell.tiles, tiles[owners == number])
        x, y = cell.polygon.T
        area += (x @ np.roll(y, -1) - y @ np.roll(x, -1)) / 2
    assert area == pytest.approx(w * h)


def test_cells_that_meet_at_a_point_are_not_neighbours():
    middle = cells(bounds=(0, 0, 3, 3), count=9).at(1, 1)
    assert {cell.origin for cell in middle.neighbours} == {(0, 1), (2, 1), (1, 0), (1, 2)}


def ridges(points, low, high):
    """SciPy's Voronoi edges of positive length in a box. Mirrored sites make the box's rim."""
    mirrored = [points]
    for axis in range(2):
        for rim in low[axis], high[axis]:
            mirrored.append(points.copy())
            mirrored[-1][:, axis] = 2 * rim - points[:, axis]
    diagram = Voronoi(np.vstack(mirrored))
    return {
        frozenset(pair.tolist())
        for pair, ends in zip(diagram.ridge_points, diagram.ridge_vertices, strict=True)
        if pair.max() < len(points) and np.ptp(diagram.vertices[ends], axis=0).max() > 1e-7
    }


@pytest.mark.parametrize("count", [5, 60, 900])
@pytest.mark.parametrize("x", [0, FAR])
def test_bounded_neighbours_agree_with_scipy(count, x):
    found = cells(bounds=(x, -x, 90, 60), count=count).within(x, -x, 90, 60)
    points = np.array([cell.origin for cell in found], float) - (x, -x)
    index = {cell: number for number, cell in enumerate(found)}
    links = [(index[cell], index[other]) for cell in found for other in cell.neighbours]
    assert sorted(links) == sorted((b, a) for a, b in links)
    assert set(map(frozenset, links)) == ridges(points, (-0.5, -0.5), (89.5, 59.5))


@pytest.mark.parametrize("x", [0, -(2**39)])
def test_endless_neighbours_are_delaunay_across_region_borders(x):
    world = cells(size=64)
    found = world.within(x - 600, x - 600, 1200, 1200)
    starts, others = Delaunay(np.array([c.origin for c in found]) - x).vertex_neighbor_vertices
    for cell in world.within(x - 200, x - 200, 400, 400):
        number = found.index(cell)
        expected = {found[other] for other in others[starts[number] : starts[number + 1]]}
        assert set(cell.neighbours) == expected


@pytest.mark.parametrize("bounds", [None, (-30, -30, 60, 60)])
def test_warping_moves_tiles_but_no_neighbours(bounds):
    straight, warped = cells(bounds=bounds, size=10), cells(bounds=bounds, size=10, warp=10)
    found = warped.within(-30, -30, 60, 60)
    tiles = [tuple(tile) for cell in found for tile in cell.tiles.tolist()]
    assert len(tiles) == len(set(tiles))
    assert set(tiles) >= set(tl.Rect(-30, -30, 60, 60).points())
    assert all(warped.at(*tile) == cell for cell in found for tile in cell.tiles[::9].tolist())
    assert all(cell.neighbours == straight.by_id(cell.id).neighbours for cell in found)
    assert any(len(cell.tiles) != len(straight.by_id(cell.id).tiles) for cell in found)


def test_cells_are_scattered_and_of_the_size_asked():
    areas = np.array([len(cell.tiles) for cell in cells(size=16).within(0, 0, 400, 400)])
    assert areas.mean() == pytest.approx(256, rel=0.05)
    assert areas.std() / areas.mean() > 0.25


def test_ids_are_permanent_and_other_stages_reshuffle_nothing():
    cell = cells(size=9).at(FAR, -FAR)
    world = tl.World([tl.Cells(name="first"), tl.Terrain(), tl.Cells(size=9)], seed=1)
    assert_array_equal(tl.cells_of(world, "cells").by_id(cell.id).tiles, cell.tiles)
    assert tl.cells_of(world).at(FAR, -FAR) != cell


@pytest.mark.parametrize(
    ("ask", "message"),
    [
        (lambda: cells().by_id("1,1"), "no cell has the id '1,1'"),
        (lambda: cells().by_id("9" * 99), "no cell has the id"),
        (lambda: cells(bounds=(0, 0, 9, 9)).by_id("-50,900"), "no cell has the id"),
        (lambda: cells(bounds=(0, 0, 9, 9)).at(9, 0), "outside the map"),
        (lambda: cells(bounds=(0, 0, 3, 3), count=10), "more cells than the map's 9 tiles"),
        (lambda: cells(bounds=(0, 0, 10**6, 10**6)), "at most 1,048,576 cells"),
        (lambda: cells(bounds=(0, 0, 10**5, 10**5), count=5), "too few"),
        (lambda: cells(count=5), "needs a world with `bounds`"),
        (lambda: cells(count=5, size=5), "not both"),
        (lambda: cells(size=4, warp=5), "warp must be at most"),
        (lambda: tl.cells_of(tl.load("terrain")), "has no cells"),
        (lambda: tl.cells_of(tl.load("island"), "cell"), "did you mean 'cells'"),
    ],
)
def test_bad_input_names_its_cause(ask, message):
    with pytest.raises(tl.TileloomError, match=message):
        ask()
