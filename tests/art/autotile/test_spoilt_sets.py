"""A Tiled file with any value spoilt draws a world, or gets a one-line error that names it."""

import json
import math
import random
from pathlib import Path
from xml.etree import ElementTree

import pytest
from sheets import cell, corner_ids, speckled, tsj, tsx, wangset, write_sheet

import tileloom as tl

CASES = 40
NAMES = ["Sand", "Water"]
IDS = corner_ids((1, 2))
VALUES = [
    *(0, 1, 2, -1, 3, 255, 2**31, 2**63, 0.5, 1e-320, 1e300, math.nan, True, None),
    *("", " ", "x", "edge", "mixed", "Water", "painted", "a\nb", "\0", "\udc80", "é" * 300),
    *(".", "set.png", "set.tsj", "set.tsx", "map.tmj", "map.tmx", "#123", "0x10", "0,0,,1"),
    *([], [[]], [1] * 8, [0] * 4, [{}], {}, {"0": {}}),
]
TSJ = json.loads(tsj(IDS, NAMES)) | {
    "margin": 0,
    "spacing": 0,
    "transparentcolor": "#ff00ff",
    "grid": {"orientation": "orthogonal"},
    "transformations": {"hflip": True, "rotate": False, "preferuntransformed": True},
    "terrains": [{"name": "Sand", "probability": 1}],
    "tiles": [
        {"id": 0, "probability": 0.5, "terrain": [0, 0, 0, -1]},
        {"id": 1, "animation": [{"tileid": 2, "duration": 100}]},
    ],
}
TSX = tsx(
    '<grid orientation="orthogonal"/><transformations hflip="1" rotate="0"/>'
    '<tile id="1" probability="2"><animation><frame tileid="2" duration="100"/></animation></tile>'
    + wangset(IDS, NAMES),
    'source="set.png" trans="ff00ff"',
    'margin="0" spacing="0"',
)
MAP = {"orientation": "orthogonal", "tilesets": [{"source": "set.tsx"}, {"source": "set.tsj"}]}
FILES = {
    "set.tsj": json.dumps(TSJ),
    "set.tsx": TSX,
    "map.tmj": json.dumps(MAP),
    "map.tmx": '<map orientation="orthogonal"><tileset source="set.tsj"/></map>',
    "embedded.tmj": json.dumps(MAP | {"tilesets": [TSJ]}),
    "embedded.tmx": f'<map orientation="orthogonal">{TSX}</map>',
}


def spoilt_json(text, dice):
    """A walk from the root, so that the few values near it are not lost among the many below."""
    root = node = json.loads(text)
    while True:
        key = dice.choice(list(node) if isinstance(node, dict) else range(len(node)))
        if not (isinstance(node[key], dict | list) and dice.random() < 0.85):
            break
        node = node[key]
    if dice.random() < 0.15:
        del node[key]
    else:
        node[key] = dice.choice(VALUES)
    return json.dumps(root).encode()


def spoilt_xml(text, dice):
    root = ElementTree.fromstring(text)
    tag = dice.choice(sorted({element.tag for element in root.iter() if element.attrib}))
    attributes = dice.choice(list(root.iter(tag))).attrib
    name = dice.choice(list(attributes))
    if dice.random() < 0.15:
        del attributes[name]
    else:
        attributes[name] = str(dice.choice(VALUES))
    return ElementTree.tostring(root)


def draw(name):
    return tl.render(speckled(name, "sand", "water"), -3, -3, 6, 6)


@pytest.mark.parametrize("name", FILES)
def test_a_spoilt_value_is_used_or_refused(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_sheet("set.png", [cell(wang_id) for wang_id in IDS])
    for each, text in FILES.items():
        Path(each).write_text(text, "utf-8")
    draw(name)
    spoilt = spoilt_json if name.endswith("j") else spoilt_xml
    dice, refusals = random.Random(name), []
    for _ in range(CASES):
        Path(name).write_bytes(spoilt(FILES[name], dice))
        try:
            draw(name)
        except tl.TileloomError as error:
            refusals.append(str(error))
    assert 0 < len(refusals) < CASES
    assert [text for text in refusals if not (text.isprintable() and text.startswith(name))] == []
