"""Commands that make and compare pictures."""

from pathlib import Path
from typing import Annotated, Any

import typer

from tileloom.apps.cli import options
from tileloom.apps.cli.feedback import progress
from tileloom.core.errors import TileloomError, about
from tileloom.core.files import write_bytes
from tileloom.recipe.preset_files import DEFAULT_PRESET


@options.takes_tileset
def render(
    art: dict[str, Any],
    recipe: options.RecipeArgument = DEFAULT_PRESET,
    seed: options.SeedOption = None,
    window: options.WindowOption = None,
    scale: Annotated[
        int | None,
        typer.Option(metavar="N", help="Pixels a tile; plain colours below 4. Default: the art's."),
    ] = None,
    output: Annotated[
        Path, typer.Option("--output", "-o", metavar="FILE", help="The PNG to write.")
    ] = Path("world.png"),
    until: options.UntilOption = None,
    threads: options.ThreadsOption = None,
) -> None:
    """Draw a window of a world as a PNG."""
    options.check_png_output(output)
    rect = options.parse_window(window)
    world = options.open_world(recipe, seed, threads, art)
    options.check_not_source(output, world.sources)
    from tileloom.art.pixels import encode_png, pixel_digest
    from tileloom.world import pictures

    rect = rect or options.default_window(world)
    with progress("Drawing", pictures.on_map(world, rect).area) as advance:
        picture = pictures.render(world, *rect, scale=scale, until=until, progress=advance)
    write_bytes(output, encode_png(picture))
    print(f"wrote {output}: window {rect}, {picture.shape[1]}x{picture.shape[0]} pixels")
    print(f"sha256 {pixel_digest(picture)}")


def diff(
    a: Annotated[Path, typer.Argument(metavar="A", help="A PNG.")],
    b: Annotated[Path, typer.Argument(metavar="B", help="A PNG of the same size.")],
    output: Annotated[
        Path | None,
        typer.Option("--output", "-o", metavar="FILE", help="Write a mask, red where they differ."),
    ] = None,
) -> None:
    """Compare two pictures pixel by pixel. The exit status is 1 if they differ."""
    from tileloom.art.pixels import diff_pictures, encode_png, load_picture, pixel_digest

    before, after = load_picture(a), load_picture(b)
    with about(f"{a} and {b}"):
        difference = diff_pictures(before, after)
    if output:
        options.check_png_output(output)
        if output.exists() and (output.samefile(a) or output.samefile(b)):
            raise TileloomError(f"{output}: it is one of the two compared; choose another name")
        write_bytes(output, encode_png(difference.mask))
    print(f"{a} sha256 {pixel_digest(before)}\n{b} sha256 {pixel_digest(after)}\n{difference}")
    if output:
        print(f"wrote {output}")
    raise typer.Exit(1 if difference.count else 0)
