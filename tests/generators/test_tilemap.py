import numpy as np
import pytest
from numpy.testing import assert_array_equal

import tileloom as tl

HUT = tl.Tile(tl.BaseTileType.ICE, tl.SurfaceTileType.STRUCTURE)


def test_chunks_round_down_on_both_sides_of_zero():
    positions = [tl.TilePos.from_global(x, 5) for x in (-65, -64, -1, 0)]
    assert [pos.chunk_x for pos in positions] == [-2, -1, -1, 0]
    assert [pos.to_global() for pos in positions] == [(-65, 5), (-64, 5), (-1, 5), (0, 5)]
    assert sorted(positions) == positions
    assert positions[2].subchunk.tile_start == (60, 4)


def test_a_generated_map_is_the_bounded_world():
    tilemap, terrain = tl.TileMap(3), tl.Terrain(humidity_scale=0.02)
    tilemap.set_tile((5, 5), HUT)
    tl.map_generate(tilemap, terrain, seed="hello")
    layers = tl.World([terrain], seed="hello", bounds=(0, 0, 192, 192)).read(0, 0, 192, 192).layers
    assert_array_equal(tilemap.tiles, layers["ground"])
    assert_array_equal(tilemap.biomes.repeat(4, 0).repeat(4, 1), layers["biome"])
    assert tilemap.get_biome(tl.TilePos(2, 1, 9, 63)) == layers["biome"][127, 137]


def test_a_tile_is_one_byte_that_chunks_and_the_map_share():
    tilemap = tl.TileMap(101)
    assert tilemap.tiles.nbytes == 101 * 101 * 64 * 64
    tilemap.set_tile(tl.TilePos(100, 2, 63, 1), HUT)
    chunk = tilemap.get_chunk(100, 2)
    assert chunk.tiles[1, 63] == 0x24
    assert tilemap.get_tile((6463, 129)) == HUT
    chunk.set_biome(tl.SubChunkPos(15, 0), tl.BiomeType.FOREST)
    assert tilemap.get_biome((6463, 129)) == chunk.get_biome((15, 0)) == tl.BiomeType.FOREST


def test_base_and_surface_change_apart():
    tilemap = tl.TileMap(1)
    tilemap.set_tile((3, 3), HUT)
    tilemap.base = np.full((64, 64), tl.BaseTileType.SAND)
    assert tilemap.get_tile((3, 3)) == (tl.BaseTileType.SAND, tl.SurfaceTileType.STRUCTURE)
    tilemap.surface = np.ones((64, 64))
    assert tilemap.get_tile((3, 3)) == (tl.BaseTileType.SAND, tl.SurfaceTileType.WOOD)


def test_neighbours_cross_chunks_and_stop_at_the_boundary():
    tilemap = tl.TileMap(2)
    around = [pos.to_global() for pos in tilemap.get_neighbors((63, 64))]
    assert around == [(63, 63), (64, 64), (63, 65), (62, 64)]
    tiles = (0, 0), (127, 5), (126, 1)
    assert [len(tilemap.get_neighbors(t, chebyshev=True)) for t in tiles] == [3, 5, 8]
    assert [tilemap.is_at_boundary(tile) for tile in tiles] == [True, True, False]


@pytest.mark.parametrize("pos", [(-1, 0), (0, 64), tl.TilePos(1, 0, 0, 0), tl.TilePos(0, 0, 64, 0)])
def test_positions_off_the_map_are_refused(pos):
    with pytest.raises(tl.TileloomError, match="must be from 0"):
        tl.TileMap(1).get_tile(pos)
