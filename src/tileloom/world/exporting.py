"""Handing a window of a world to an editor or an engine."""

from pathlib import Path

from tileloom.core.errors import TileloomError, about
from tileloom.core.files import PathLike
from tileloom.core.rect import checked_rect
from tileloom.exporters.folder import Folder
from tileloom.exporters.formats import format_of
from tileloom.exporters.level import Level
from tileloom.world.pictures import on_map, scene
from tileloom.world.world import World


def export(
    world: World,
    x: int,
    y: int,
    w: int,
    h: int,
    path: PathLike,
    *,
    infinite: bool = False,
    until: str | None = None,
) -> list[Path]:
    """Write a window as a .tmx, .tmj, .ldtk, .tscn or .npz file, with its art beside it.

    Return the map's path, then those of its pictures. Of a bounded world, only the part on the
    map is written. `infinite` makes a TMX map one that Tiled lets you paint beyond.
    """
    chosen = format_of(path, infinite=infinite)
    window = on_map(world, checked_rect(x, y, w, h))
    with about(path):
        chosen.check(window)
        target = Path(path)
        if target.exists() and any(s.exists() and target.samefile(s) for s in world.sources):
            raise TileloomError("it is one of your own source files; choose another name")
    folder = Folder(path)
    level = Level(scene(world, *window, until=until), folder)
    return folder.write(chosen.encode(level))
