"""Pictures, counts, explanations and streams of a world, and the members that describe it."""

import itertools
from collections.abc import Callable, Iterator
from functools import cache, partial

import numpy as np

import tileloom as tl
from sweeps import FAR, Call, Job, Sized

Look = Callable[[tl.World, int, int, int, int], object]
VIEW = 120, 68
"""The tiles of a 1920x1080 screen."""


def cases() -> Iterator[Sized | Call]:
    yield from _pictures()
    yield from _inspections()
    yield from _streams()
    yield from _members()


def _pictures() -> Iterator[Sized | Call]:
    for scale, side in (1, 1024), (3, 512), (5, 256), (16, 128):
        render = partial(tl.render, scale=scale)
        yield Sized(f"`render` of `overworld` at scale {scale}", _fresh("overworld", render), side)
    yield Sized("`render` of `terrain` at scale 1", _fresh("terrain", partial(tl.render, scale=1)))
    yield Call("`render` of one tile", _again("overworld", tl.render, FAR, -FAR, 1, 1))
    yield Call("`render` of 4096x1 tiles", _again("overworld", tl.render, 0, 0, 4096, 1))
    huge = partial(tl.render, scale=256)
    yield Call("`render` of 8² tiles at scale 256", _again("mushrooms", huge, 0, 0, 8, 8))
    for preset, overlay in [
        ("terrain", "biomes"),
        ("terrain", "walkable"),
        ("islands", "cells"),
        ("mushrooms", "footprints"),
    ]:
        render = partial(tl.render, scale=4, overlays=[overlay])
        yield Sized(f"`render` of `{preset}` at scale 4, `{overlay}`", _fresh(preset, render), 256)
    yield Sized("`scene` of `overworld`", _fresh("overworld", tl.scene), 256)
    yield Sized("`render_text` of `overworld`", _fresh("overworld", tl.render_text), 320)
    yield Sized("`contact_sheet` of nine, by a picture's pixels", _contact_sheet, 256)


def _inspections() -> Iterator[Sized | Call]:
    yield Sized("`stats` of `terrain`", _fresh("terrain", tl.stats))
    yield Sized("`stats` of `overworld`", _fresh("overworld", tl.stats), 512)
    with_art = partial(tl.stats, sheet_cells=True)
    yield Sized("`stats` of `terrain`, with `sheet_cells`", _fresh("terrain", with_art), 512)
    for preset in "terrain", "overworld":
        yield Call(f"`explain` in `{preset}`", _again(preset, tl.explain, FAR, -FAR))
        yield Call(f"`verify` of `{preset}`", _again(preset, tl.verify))


def _streams() -> Iterator[Call]:
    yield Call("`Stream.follow`, at rest", partial(_frames, lambda world, step: 0))
    yield Call("`Stream.follow`, after a leap", partial(_frames, lambda world, step: step * 1000))
    yield Call("`Stream.follow`, after an edit in view", partial(_frames, _dig))
    yield Call("`Stream.walkable`", lambda: partial(tl.Stream(_world("overworld")).walkable, 3, 4))


def _members() -> Iterator[Call]:
    world = _world("overworld")
    jobs: dict[str, Job] = {
        "`presets`": tl.presets,
        "`World` of the overworld's recipe": lambda: tl.World(world.recipe),
        "`World` of 256 stages": lambda: tl.World(_longest_recipe(), seed=1),
        "`Recipe.with_stage`": lambda: world.recipe.with_stage(tl.Despeckle(name="more")),
        "`recipe_to_toml`": lambda: tl.recipe_to_toml(world.recipe),
        "`world.field`, at a point": lambda: world.field("elevation").at(FAR, -FAR),
        "`world.plan`, a stored region": lambda: world.plan("towns").region(0, 0),
        "`world.props_at`": lambda: world.props_at(2.5, 0.5),
        "`world.props_in`, 64²": lambda: world.props_in(0, 0, 64, 64),
        "`world.sources`": lambda: world.sources,
        "`world.notes`": lambda: world.notes,
        "`world.fingerprint`": world.fingerprint,
        "`world.clear_cache`": world.clear_cache,
    }
    for work, job in jobs.items():
        yield Call(work, lambda job=job: job)


@cache
def _world(preset: str) -> tl.World:
    return tl.load(preset, seed="sweep", threads=1)


def _fresh(preset: str, look: Look) -> Callable[[int], Job]:
    """A look at a square whose tiles are not yet generated."""

    def prepare(side: int) -> Job:
        _world(preset).clear_cache()
        return partial(look, _world(preset), -side // 2, -side // 2, side, side)

    return prepare


def _again(preset: str, look: Callable[..., object], *place: int) -> Callable[[], Job]:
    return lambda: partial(look, _world(preset), *place)


def _contact_sheet(side: int) -> Job:
    pictures = np.random.default_rng(1).integers(0, 256, (9, side, side, 4), dtype=np.uint8)
    return partial(tl.contact_sheet, pictures, [f"seed {n}" for n in range(9)])


def _frames(move: Callable[[tl.World, int], int]) -> Job:
    """Frames of a camera that `move` sends east of the start. With no budget, none works ahead."""
    world, steps = tl.load("overworld", seed="sweep", threads=1), itertools.count()
    stream, (x, y) = tl.Stream(world, budget=0), world.spawn()
    world.data["start"] = x, y
    return lambda: stream.follow(x + move(world, next(steps)), y, *VIEW)


def _dig(world: tl.World, step: int) -> int:
    x, y = world.data["start"]
    world.set(x + 20 + 3 * step, y + 10 + 2 * step, "water")
    return 0


def _longest_recipe() -> list[tl.Stage]:
    return [tl.Replace(name=f"swap {n}", kind="sand", on=["land"]) for n in range(256)]
