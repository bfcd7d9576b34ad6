"""Commands for finding and starting recipes."""

import os
from pathlib import Path
from typing import Annotated

import typer

from tileloom.core.errors import TileloomError
from tileloom.core.files import check_writable, write_bytes
from tileloom.recipe import preset_files


def presets() -> None:
    """List the built-in recipes."""
    descriptions = preset_files.presets()
    width = max(map(len, descriptions))
    for name, description in descriptions.items():
        print(f"{name:{width}}  {description}")


def init(
    preset: Annotated[
        str, typer.Argument(metavar="PRESET", help="The preset to start from.")
    ] = preset_files.DEFAULT_PRESET,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", metavar="FILE", help="Default: PRESET.toml.")
    ] = None,
    overwrite: Annotated[
        bool, typer.Option("--overwrite", help="Replace the file if it exists.")
    ] = False,
) -> None:
    """Write a preset as a commented TOML file to edit."""
    source = preset_files.preset_path(preset)
    target = output or Path(source.name)
    if target.suffix.lower() != ".toml":
        raise TileloomError(f"{target}: recipes are TOML; end the name with .toml")
    if os.path.lexists(check_writable(target)) and not overwrite:
        raise TileloomError(f"{target}: it exists; choose another with -o, or pass --overwrite")
    write_bytes(target, source.read_bytes())
    print(f"wrote {target}; edit it, then run: tileloom render {target}")
