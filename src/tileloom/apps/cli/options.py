"""The arguments that several commands share, and how they become a world and a window."""

import re
import secrets
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from tileloom.apps.cli.feedback import announce_compiling
from tileloom.core.errors import TileloomError, about, quote
from tileloom.core.files import check_writable
from tileloom.core.rect import Rect, checked_window

if TYPE_CHECKING:
    from tileloom.world.world import World

RecipeArgument = Annotated[
    str, typer.Argument(metavar="[RECIPE]", help="A preset's name or a TOML file.")
]
SeedOption = Annotated[
    str | None,
    typer.Option(metavar="S", help="Any number or text. Default: the recipe's, or a new one."),
]
WindowOption = Annotated[
    str | None,
    typer.Option(metavar="X,Y,W,H", help="The top-left tile, then the size in tiles."),
]
UntilOption = Annotated[
    str | None, typer.Option(metavar="STAGE", help="Stop after the stage of this name.")
]
ThreadsOption = Annotated[
    int | None, typer.Option(metavar="N", help="Default: one for each core, up to 8.")
]

# 1920x1088 pixels at the default scale.
_SCREEN = Rect(0, 0, 120, 68)
_LARGEST_WHOLE_MAP = 512 * 512


def open_world(source: str, seed: str | None, threads: int | None = None) -> "World":
    """Load a world. If the user gave no seed, print the one used."""
    announce_compiling()
    from tileloom.recipe.reader import read_recipe
    from tileloom.world.world import World

    recipe = read_recipe(source)
    # A fresh seed is short, so that it is easy to type again.
    chosen = (recipe.seed or secrets.randbelow(10**9)) if seed is None else seed
    with about(source):
        world = World(recipe, seed=chosen, threads=threads)
    if seed is None:
        print(f"seed {world.seed}", flush=True)
    return world


def parse_numbers(option: str, text: str, form: str) -> list[int]:
    """Read whole numbers with commas between them, as many as `form` shows."""
    parts = [part.strip() for part in text.split(",")]
    if len(parts) != len(form.split(",")) or not all(
        re.fullmatch(r"[-+]?[0-9]{1,30}", part) for part in parts
    ):
        raise TileloomError(f"{option} must be whole numbers as {form}, got {quote(text)}")
    return [int(part) for part in parts]


def parse_window(text: str | None) -> Rect | None:
    return None if text is None else checked_window(*parse_numbers("--window", text, "X,Y,W,H"))


def default_window(world: "World") -> Rect:
    """All of a modest bounded map, and otherwise a screenful."""
    if world.bounds is None:
        return _SCREEN
    if world.bounds.area <= _LARGEST_WHOLE_MAP:
        return world.bounds
    x, y = world.bounds.centre
    return Rect(x - _SCREEN.w // 2, y - _SCREEN.h // 2, _SCREEN.w, _SCREEN.h) & world.bounds


def check_png_output(path: Path) -> None:
    if path.suffix.lower() != ".png":
        raise TileloomError(f"{path}: pictures are written as PNG; end the name with .png")
    check_writable(path)
