"""`tileloom diff`."""

from pathlib import Path
from typing import Annotated

import typer

from tileloom.apps.cli import options
from tileloom.core.errors import about
from tileloom.core.files import check_not_source, write_bytes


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
        check_not_source(output, [a, b])
        write_bytes(output, encode_png(difference.mask))
    print(f"{a} sha256 {pixel_digest(before)}\n{b} sha256 {pixel_digest(after)}\n{difference}")
    if output:
        print(f"wrote {output}")
    raise typer.Exit(1 if difference.count else 0)
