"""Which file a game lives in. A file that holds anything else is never written over."""

from collections.abc import Iterator
from itertools import count
from pathlib import Path

import tileloom as tl


def game_of(world: tl.World, path: Path, *, any_seed: bool) -> tl.World:
    """The game of `world` that is in `path`, or a new one if there is no such file."""
    if not path.exists():
        return _with_bridges(world, world.seed)
    saved = tl.load(path)
    ours = _with_bridges(world, saved.seed if any_seed else world.seed)
    if saved.bundle().identity() != ours.bundle().identity():
        raise tl.TileloomError(f"{path}: it holds another world; play that, or name a new file")
    return saved


def first_game_of(world: tl.World, path: Path, *, any_seed: bool) -> tuple[tl.World, Path]:
    """Like `game_of`, passing over the files of other worlds to a name like `path`."""
    names = _names_like(path)
    while (name := next(names)).exists():
        try:
            return game_of(world, name, any_seed=any_seed), name
        except tl.TileloomError as error:
            print(f"leaving alone {str(error).partition(';')[0]}")
    return game_of(world, name, any_seed=any_seed), name


def save(world: tl.World, path: Path) -> Path:
    """Save, beside `path` if it is refused, as when a second copy of the game saved there."""
    try:
        world.save(path)
    except tl.TileloomError as error:
        path = next(name for name in _names_like(path) if not name.exists())
        world.save(path)
        print(f"{str(error).partition(';')[0]}; saved to {path} instead")
    return path


def _with_bridges(world: tl.World, seed: tl.Seed) -> tl.World:
    """An edit can lay only the surfaces that its world has, and most recipes have no bridge."""
    extra = [] if "bridge" in world.surfaces else ["bridge"]
    return tl.World(world.bundle(), seed=seed, surfaces=[*world.recipe.surfaces, *extra])


def _names_like(path: Path) -> Iterator[Path]:
    yield path
    yield from (path.with_stem(f"{path.stem}-{number}") for number in count(2))
