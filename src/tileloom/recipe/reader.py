"""From TOML to a `Recipe`. A recipe is data: it can name types, but never import or run code."""

import base64
import os
import re
import tomllib
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, TypeVar

from tileloom.core.errors import TileloomError, quote, unknown
from tileloom.core.files import PathLike, read_text
from tileloom.engine.field import Field
from tileloom.engine.model import Model, ParameterError
from tileloom.engine.stage import Stage
from tileloom.generators.handmade import Map
from tileloom.recipe.maps import map_beside
from tileloom.recipe.parts import BYTES_KEY, FUNCTION_KEY, Own, part_types
from tileloom.recipe.plates import plate_beside
from tileloom.recipe.preset_files import preset_names, preset_path
from tileloom.recipe.recipe import Recipe

MAX_RECIPE_BYTES = 2**20

_NOT_RECIPES = {
    **dict.fromkeys([".tsx", ".tsj", ".tmx", ".tmj", ".png"], "pass a tileset with --tileset"),
    ".svg": "fill a picture from a plate with `tileloom scatter`",
}

# What word processors, web pages and Windows do to a line, and the way out.
_SLIPS = {
    "[\u2018\u2019\u201c\u201d\u201e]": 'use straight "quotes"',
    "\xa0": "replace the no-break space with a plain one",
    "\r": "save it with LF or CRLF line endings",
    r"\\": "write paths with /",
}
# "art\tiles.png" is valid TOML, for a name with a tab in it.
_ESCAPE_IN_PATH = re.compile(
    r'^[^#\n]*\b(?:file|plate|tileset) *= *"(?:[^"\\\n]|\\.)*?\\[btnfr]', re.MULTILINE
)

_Part = TypeVar("_Part", bound=Model)


def read_recipe(source: PathLike, types: Own = ()) -> Recipe:
    """Read a preset by name, or a TOML file. `types` are the caller's own stages and fields."""
    path = _locate(source)
    if way_out := _NOT_RECIPES.get(path.suffix.lower()):
        raise TileloomError(f"{source}: it is not a recipe; {way_out}")
    text = read_text(path, MAX_RECIPE_BYTES)
    if escape := _ESCAPE_IN_PATH.search(text):
        number = text.count("\n", 0, escape.start()) + 1
        raise TileloomError(
            f"{source}: line {number}: a backslash is an escape{_hint(text, number)}"
        )
    try:
        return recipe_from_data(tomllib.loads(text), types, path.parent)
    except tomllib.TOMLDecodeError as error:
        line = re.search(r"at line (\d+)", str(error))
        hint = _hint(text, int(line[1])) if line else ""
        raise TileloomError(f"{source}: it is not valid TOML: {error}{hint}") from None
    except RecursionError:
        raise TileloomError(f"{source}: its lists or tables are nested too deeply") from None
    except ValueError as error:
        raise TileloomError(f"{source}: {error}") from None


def recipe_from_data(data: Mapping[str, Any], types: Own = (), folder: Path = Path()) -> Recipe:
    """Build a recipe from plain tables, as TOML or JSON give them. Paths start at `folder`."""
    own = list(types)
    functions = {part.__name__: part for part in own if not isinstance(part, type)}
    given = {key: _revived(value, functions) for key, value in data.items()}
    if "stages" in given:
        if not isinstance(given["stages"], list):
            raise ParameterError("stages", "start each stage with [[stages]], in double brackets")
        stage_types = part_types(Stage, own)
        given["stages"] = [
            _beside(folder, _build(f"stages[{number}]", table, stage_types))
            for number, table in enumerate(given["stages"], start=1)
        ]
    if isinstance(given.get("fields"), Mapping):
        field_types = part_types(Field, own)
        given["fields"] = {
            name: _build(f"fields.{name}", table, field_types)
            for name, table in given["fields"].items()
        }
    recipe = Recipe(**given)
    if isinstance(recipe.tileset, str):
        return recipe
    return recipe.model_copy(update={"tileset": recipe.tileset.beside(folder)})


def _beside(folder: Path, stage: Stage) -> Stage:
    """`stage` with its files taken from `folder`."""
    return map_beside(folder, stage) if isinstance(stage, Map) else plate_beside(folder, stage)


def _hint(text: str, number: int) -> str:
    """The line at fault, and the way out if it shows a common slip."""
    line = text.split("\n")[number - 1].strip(" \t\r")
    way_out = next((f"; {_SLIPS[slip]}" for slip in _SLIPS if re.search(slip, line)), "")
    return f" in {quote(line)}{way_out}"


def _revived(value: Any, functions: Mapping[str, Callable[..., Any]]) -> Any:
    """`value` with the functions and bytes that its marked tables stand for."""
    if isinstance(value, list):
        return [_revived(item, functions) for item in value]
    if not isinstance(value, Mapping):
        return value
    if value.keys() == {BYTES_KEY}:
        return base64.b64decode(str(value[BYTES_KEY]))
    if value.keys() == {FUNCTION_KEY}:
        name = str(value[FUNCTION_KEY])
        if name not in functions:
            raise TileloomError(f"it needs your function {quote(name)}; pass it in `types`")
        return functions[name]
    return {key: _revived(item, functions) for key, item in value.items()}


def _locate(source: PathLike) -> Path:
    path = Path(source)
    # A bare word is a preset, so that a stray file or folder of that name changes nothing.
    if isinstance(source, str) and source.lower() in preset_names():
        return preset_path(source)
    if path.name == source and not path.suffix and not os.path.isfile(path):  # noqa: PTH113
        if os.path.isfile(f"{source}.toml"):  # noqa: PTH113 - Path raises for a name too long.
            raise TileloomError(f"unknown preset {quote(source)}; did you mean '{source}.toml'?")
        return preset_path(path.name)
    return path


def _build(place: str, table: object, types: Mapping[str, type[_Part]]) -> _Part:
    if not isinstance(table, Mapping) or "type" not in table:
        problem = f"should be a table with a `type`, one of {', '.join(types)}; got {quote(table)}"
        raise ParameterError(place, problem)
    parameters = dict(table)
    name = parameters.pop("type")
    if not isinstance(name, str) or name not in types:
        raise ParameterError(place, str(unknown("type", name, types)))
    try:
        return types[name](**parameters)
    except ParameterError as error:
        # TOML files a key under the last heading, which is seldom what a line at the end means.
        for key in Recipe.model_fields:
            if error.problem.startswith(f"unknown parameter {key!r}"):
                problem = f"move `{key}` to the top, above the first [heading]"
                raise ParameterError(error.path, problem).under(place) from None
        raise error.under(place) from None
