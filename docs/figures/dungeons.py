"""The two presets, and the dungeon without its bounds."""

import tileloom as tl


def pictures():
    dungeon, caves = tl.load("dungeon", seed=1), tl.load("caves", seed=3)
    yield "dungeon", tl.render(dungeon, *dungeon.bounds, scale=10)
    yield "caves", tl.render(caves, *caves.bounds, scale=8)
    endless = tl.World(dungeon.recipe.stages, seed=1)
    yield "dungeon_endless", tl.render(endless, -130, -50, 260, 100, scale=3)
