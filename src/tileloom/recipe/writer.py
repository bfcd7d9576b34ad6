"""From a `Recipe` back to plain tables and TOML, which read as the same recipe again."""

import base64
from collections.abc import Mapping
from pathlib import Path, PurePath
from typing import Any, get_args

import numpy as np
import pydantic
import pydantic_core

from tileloom.art.plates import plate_names
from tileloom.core.errors import TileloomError
from tileloom.core.files import PathLike
from tileloom.core.seed import Seed
from tileloom.engine.field import Field
from tileloom.engine.stage import Stage
from tileloom.generators.handmade import Map
from tileloom.recipe.parts import BYTES_KEY, FUNCTION_KEY, part_name
from tileloom.recipe.plates import with_plantings
from tileloom.recipe.recipe import Recipe


def recipe_to_data(recipe: Recipe, *, defaults: bool = True) -> dict[str, Any]:
    """Tables that JSON can hold. With `defaults`, no later change of a default alters them."""
    return _table(recipe, "", defaults)


def recipe_to_toml(recipe: Recipe, folder: PathLike | None = None) -> str:
    """A recipe file, without the parameters that have their default.

    Given the `folder` that it is meant for, it names the files there by relative paths.
    """
    import tomlkit

    if folder is not None:
        recipe = _seen_from(Path(folder).absolute(), recipe)
    return tomlkit.dumps(recipe_to_data(recipe, defaults=False))


def _seen_from(folder: Path, recipe: Recipe) -> Recipe:
    def relative(path: Path) -> Path:
        return path.relative_to(folder) if path.is_relative_to(folder) else path

    def plate(name: str | None) -> dict[str, str]:
        if name is None or not Path(name).is_absolute():
            return {}
        path = relative(Path(name)).as_posix()
        return {"plate": f"./{path}" if path in plate_names() else path}

    def with_file(part: Any) -> Any:
        return part.model_copy(update={"file": relative(part.file)}) if part.file else part

    stages = tuple(
        with_file(stage)
        if isinstance(stage, Map)
        else with_plantings(stage, lambda planting: plate(planting.plate))
        for stage in recipe.stages
    )
    art = {} if isinstance(recipe.tileset, str) else {"tileset": with_file(recipe.tileset)}
    return recipe.model_copy(update={"stages": stages, **art})


def _plain(value: Any, place: str, defaults: bool) -> Any:
    if isinstance(value, pydantic.BaseModel):
        return _table(value, place, defaults)
    if isinstance(value, Mapping):
        return {key: _plain(item, f"{place}.{key}", defaults) for key, item in value.items()}
    if isinstance(value, set | frozenset):  # Its own order differs from run to run.
        return sorted((_plain(item, place, defaults) for item in value), key=repr)
    if isinstance(value, list | tuple):
        return [_plain(item, f"{place}[{n}]", defaults) for n, item in enumerate(value, start=1)]
    if isinstance(value, Seed):
        return str(value)
    if isinstance(value, PurePath):
        return value.as_posix()
    if isinstance(value, np.generic):
        return value.item()
    if isinstance(value, bytes):
        return {BYTES_KEY: base64.b64encode(value).decode()}
    if callable(value):
        return {FUNCTION_KEY: _function_name(value, place)}
    try:
        return pydantic_core.to_jsonable_python(value)
    except pydantic_core.PydanticSerializationError:
        raise TileloomError(
            f"{place.lstrip('.')}: a {type(value).__name__} cannot be written down; "
            "make the parameter numbers, text, lists or tables"
        ) from None


def _table(model: pydantic.BaseModel, place: str, defaults: bool) -> dict[str, Any]:
    table = {"type": part_name(type(model))} if isinstance(model, Stage | Field) else {}
    # A save's recipe holds its plates' files as well, which no recipe file can.
    for name, field in (Recipe if isinstance(model, Recipe) else type(model)).model_fields.items():
        value = _plain(held := getattr(model, name), f"{place}.{name}", defaults)
        if isinstance(held, Stage) and type(held) in get_args(field.annotation):
            del value["type"]  # The parameter says which.
        implied = name == "name" and value == table.get("type")
        # A model may fill in what is left out, as a kind does from its name, so what was set stays.
        unset = name not in model.model_fields_set or (value is None and field.default is None)
        if defaults or name == "type" or not (implied or unset):
            table[name] = value
    return table


def _function_name(function: Any, place: str) -> str:
    name: str = getattr(function, "__name__", "")
    if not name.isidentifier():
        raise TileloomError(
            f"{place.lstrip('.')}: a function is written down by its name, and this one has none; "
            "define it with `def`"
        )
    return name
