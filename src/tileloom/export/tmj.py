"""Tiled's JSON format, with layers as plain arrays, since Phaser drops compressed ones."""

import json
from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from tileloom.export.level import Level
from tileloom.export.text import Chunks, json_array, json_chunks, json_numbers, rows
from tileloom.export.tiled import Objects, TiledMap, property_column

# Loaders insist on these, even where they say nothing.
_OBJECT = {"name": '""', "type": '""', "width": "0", "height": "0"}
_OBJECT |= {"rotation": "0", "visible": "true"}


def encode(level: Level) -> Chunks:
    tiled = TiledMap(level, json.dumps)
    layers = [
        {"type": "objectgroup", "x": 0, "y": 0, **attributes, "objects": _objects(content)}
        if isinstance(content, Objects)
        else {"type": "tilelayer", "x": 0, "y": 0, **attributes, "data": _data(content)}
        for attributes, content in tiled.layers()
    ]
    parts = {"properties": tiled.properties, "tilesets": tiled.tilesets, "layers": layers}
    return json_chunks({"type": "map"} | tiled.attributes | parts)


def _data(gids: Callable[[], NDArray[np.uint32]]) -> Chunks:
    yield from json_numbers(gids())  # Made only when its turn comes, to hold one at a time.


def _objects(objects: Objects) -> Chunks:
    columns, properties = list(objects.attributes.values()), []
    fields = dict.fromkeys(objects.attributes, "%s")
    fields |= {name: value for name, value in _OBJECT.items() if name not in fields}
    for name, column in objects.properties.items():
        kind, values = property_column(column)
        value = '"%s"' if kind == "string" else "%s"
        properties.append(f'{{"name":"{name}","type":"{kind}","value":{value}}}')
        columns.append(values)
    if properties:
        fields["properties"] = f"[{','.join(properties)}]"
    if objects.point:
        fields["point"] = "true"
    template = "{" + ",".join(f'"{name}":{value}' for name, value in fields.items()) + "}"
    return json_array(rows(template, *columns, between=",\n"))
