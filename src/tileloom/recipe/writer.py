"""From a `Recipe` back to plain tables and TOML, which read as the same recipe again."""

import base64
from collections.abc import Mapping
from pathlib import PurePath
from typing import Any

import numpy as np
import pydantic
import pydantic_core

from tileloom.core.errors import TileloomError
from tileloom.core.seed import Seed
from tileloom.engine.field import Field
from tileloom.engine.stage import Stage
from tileloom.recipe.parts import BYTES_KEY, FUNCTION_KEY, part_name
from tileloom.recipe.recipe import Recipe


def recipe_to_data(recipe: Recipe, *, defaults: bool = True) -> dict[str, Any]:
    """Tables that JSON can hold. With `defaults`, no later change of a default alters them."""
    tables: dict[str, Any] = _plain(recipe, "", defaults)
    return tables


def recipe_to_toml(recipe: Recipe) -> str:
    """A recipe file, without the parameters that have their default."""
    import tomlkit

    return tomlkit.dumps(recipe_to_data(recipe, defaults=False))


def _plain(value: Any, place: str, defaults: bool) -> Any:
    if isinstance(value, pydantic.BaseModel):
        return _table(value, place, defaults)
    if isinstance(value, Mapping):
        return {key: _plain(item, f"{place}.{key}", defaults) for key, item in value.items()}
    if isinstance(value, set | frozenset):  # Its own order differs from run to run.
        return sorted((_plain(item, place, defaults) for item in value), key=repr)
    if isinstance(value, list | tuple):
        return [_plain(item, f"{place}[{n}]", defaults) for n, item in enumerate(value, start=1)]
    if isinstance(value, Seed | PurePath):
        return str(value)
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
    for name, field in type(model).model_fields.items():
        value = _plain(getattr(model, name), f"{place}.{name}", defaults)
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
