"""Dungeons of rooms and corridors, caves, and what spawns in them."""

from tileloom.generators.dungeon.caves import Pools, SmoothCaves, Speckle, smooth_caves
from tileloom.generators.dungeon.config import DungeonConfig
from tileloom.generators.dungeon.layout import Carver, DungeonMap, carve_dungeon, generate_dungeon
from tileloom.generators.dungeon.pockets import JoinPockets, join_pockets
from tileloom.generators.dungeon.spawns import Spawns, SpawnTable
from tileloom.generators.dungeon.stage import Dungeon, FloorSpawns

__all__ = [
    "Carver",
    "Dungeon",
    "DungeonConfig",
    "DungeonMap",
    "FloorSpawns",
    "JoinPockets",
    "Pools",
    "SmoothCaves",
    "SpawnTable",
    "Spawns",
    "Speckle",
    "carve_dungeon",
    "generate_dungeon",
    "join_pockets",
    "smooth_caves",
]
