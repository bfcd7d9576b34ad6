"""Recipes as people save them give the clean file's world, or say what is wrong."""

import unicodedata
from pathlib import Path

import numpy as np
import pytest

import tileloom as tl

RECIPE = '''\
seed = "été"
tileset = { file = 'art/tiles.png', layout = "corner" }

[kinds]
land = {}
"forêt" = { colour = "#2f7d4a" }

[[stages]]
type = "terrain"

[[stages]]
type = "map"
file = 'maps/yard.txt'
legend = { "~" = "water", "." = "forêt" }

[[stages]]
type = "map"
name = "pond"
y = 5
text = """
    ~~.
    .~~
"""
legend = { "~" = "water", "." = "land" }

[[stages]]
type = "scatter"
plate = 'art/balls.svg'
density = 0.2
'''
PATHS = "art/tiles.png", "maps/yard.txt", "art/balls.svg"
BALL = '<svg xmlns="http://www.w3.org/2000/svg" width="40"><circle cx="20" cy="20" r="15"/></svg>'


def written(folder, text=RECIPE, name="world.toml"):
    sheet = np.random.default_rng(1).integers(0, 256, (32, 32, 4), dtype=np.uint8)
    contents = tl.encode_png(sheet | np.uint8([0, 0, 0, 255])), b"~~~\n~.~\n", BALL.encode()
    for path, content in zip((*PATHS, name), (*contents, text.encode()), strict=True):
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_bytes(content)
    return folder / name


def looks(world):
    return world.read(-4, -4, 16, 16).digest(), tl.pixel_digest(tl.render(world, -4, -4, 16, 16))


@pytest.fixture(scope="module")
def clean(tmp_path_factory):
    return looks(tl.load(written(tmp_path_factory.mktemp("clean"))))


@pytest.mark.parametrize(
    "text",
    [
        pytest.param("\ufeff" + RECIPE, id="byte-order mark"),
        pytest.param(RECIPE.replace("\n", "\r\n"), id="CRLF"),
        pytest.param(unicodedata.normalize("NFD", RECIPE), id="accents as marks of their own"),
        *(RECIPE.replace(path, path.replace("/", "\\")) for path in PATHS),
        *(RECIPE.replace(path, path.upper()) for path in PATHS),
    ],
    ids=lambda text: "".join(set(text.split()) - set(RECIPE.split())),
)
def test_another_spelling_is_the_same_world(tmp_path, clean, text):
    assert looks(tl.load(written(tmp_path, text))) == clean


@pytest.mark.parametrize("name", ["Mes mondes/Île 2.TOML", "world.toml.txt", "no extension"])
def test_a_recipe_has_any_name_and_finds_its_files_from_anywhere(
    tmp_path, monkeypatch, clean, name
):
    written(tmp_path / Path(name).parent, name=Path(name).name)
    (tmp_path / "elsewhere").mkdir()
    monkeypatch.chdir(tmp_path / "elsewhere")
    world = tl.load(f"../{name}")
    monkeypatch.chdir(tmp_path.parent)
    assert looks(world) == clean
    world.save(tmp_path / "Ma partie é.TILELOOM")
    assert looks(tl.load(tmp_path / "Ma partie é.TILELOOM")) == clean


def test_a_preset_has_any_letter_case():
    assert tl.load("Valley", seed=1).recipe == tl.load("valley", seed=1).recipe


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('"terrain"', '"Terrain"', "unknown type 'Terrain'; did you mean 'terrain'"),
        ("density", "Density", "unknown parameter 'Density'; did you mean 'density'"),
        ("[[stages]]", "[[Stages]]", "unknown parameter 'Stages'; did you mean 'stages'"),
        ('"water"', '"Water"', "'Water'; did you mean 'water'"),
        ("'maps/yard.txt'", r'"maps\yard.txt"', "write paths with /"),
        ("'art/tiles.png'", r'"art\tiles.png"', r"line 2: .*tiles\.png.*; write paths with /"),
        ("'art/balls.svg'", r'"art\balls.svg"', r"line 28: .*balls\.svg.*; write paths with /"),
        ("\n", "\r", "line endings"),
        ("y = 5", "y =\xa05", "no-break space"),
    ],
)
def test_what_cannot_be_read_is_named(tmp_path, old, new, message):
    with pytest.raises(tl.TileloomError, match=f"world.toml: .*{message}") as caught:
        tl.load(written(tmp_path, RECIPE.replace(old, new)))
    assert str(caught.value).isprintable()


def test_a_written_recipe_keeps_any_text(tmp_path):
    text = 'a "b"\\c\n\x1b[1m\x7f é 🌲'
    recipe = tl.Recipe(description=text, seed=text, stages=[tl.Terrain()])
    (tmp_path / "r.toml").write_text(tl.recipe_to_toml(recipe), "utf-8")
    assert tl.load(tmp_path / "r.toml").recipe == recipe


def test_a_written_recipe_keeps_changes_made_by_copying(tmp_path):
    stage = tl.Terrain().model_copy(update={"base_octaves": 5})
    (tmp_path / "r.toml").write_text(tl.recipe_to_toml(tl.World([stage], 1).recipe), "utf-8")
    assert tl.load(tmp_path / "r.toml").recipe.stages == (stage,)


@pytest.mark.parametrize("preset", tl.presets())
def test_a_saves_recipe_can_be_written_out(tmp_path, preset):
    world = tl.load(preset, seed=1)
    world.save(tmp_path / "game")
    (tmp_path / "r.toml").write_text(tl.recipe_to_toml(tl.load(tmp_path / "game").recipe), "utf-8")
    assert tl.load(tmp_path / "r.toml").read(0, 0, 9, 9).digest() == world.read(0, 0, 9, 9).digest()
