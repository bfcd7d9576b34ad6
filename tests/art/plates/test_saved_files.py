"""Sprites and plates as people save and name them give what the clean files give."""

import base64
import io
import struct
import zlib

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from PIL import Image
from plate_files import boxes, clip, layer, saved, svg

import tileloom as tl

# A dark crown on a pale trunk. 0 is clear.
GREYS = np.zeros((20, 16), dtype=np.uint8)
GREYS[2:12, 3:13], GREYS[12:18, 7:9] = 85, 170
SPRITE = np.dstack([GREYS, GREYS, GREYS, (GREYS > 0) * np.uint8(255)])


def by_pillow(image, **options):
    image.save(file := io.BytesIO(), "PNG", **options)
    return file.getvalue()


def deep(pixels, colour_type, clear=b""):
    """A PNG of 16 bits a sample, which Pillow cannot write."""
    rows = b"".join(b"\0" + row.repeat(2).tobytes() for row in pixels)
    header = struct.pack(">IIBB3x", *GREYS.shape[::-1], 16, colour_type)
    chunks = b"IHDR" + header, clear and b"tRNS" + clear, b"IDAT" + zlib.compress(rows), b"IEND"
    return b"\x89PNG\r\n\x1a\n" + b"".join(
        struct.pack(">I", len(chunk) - 4) + chunk + struct.pack(">I", zlib.crc32(chunk))
        for chunk in chunks
        if chunk
    )


PNGS = {
    "palette": by_pillow(Image.fromarray(GREYS).convert("P"), transparency=0),
    "2-bit palette": by_pillow(Image.fromarray(SPRITE).quantize(3), bits=2),
    "grey with alpha": by_pillow(Image.fromarray(SPRITE).convert("LA")),
    "grey with a clear shade": by_pillow(Image.fromarray(GREYS), transparency=0),
    "a clear colour": by_pillow(Image.fromarray(SPRITE[..., :3]), transparency=(0, 0, 0)),
    "16-bit": deep(SPRITE, 6),
    "16-bit grey with alpha": deep(SPRITE[..., 2:], 4),
    "16-bit grey with a clear shade": deep(GREYS, 0, bytes(2)),
    "16-bit with a clear colour": deep(SPRITE[..., :3], 2, bytes(6)),
}


def as_sprite(data):
    return tl.Plate.from_files("art", {"tree.png": data})


def as_picture(data):
    image = f'<image href="data:image/png;base64,{base64.b64encode(data).decode()}"/>'
    return tl.Plate.from_files("art", {"plate.svg": svg(layer("1", image)).encode()})


@pytest.mark.parametrize("plate_of", [as_sprite, as_picture])
@pytest.mark.parametrize("sort", PNGS)
def test_every_sort_of_png_gives_the_same_clip(sort, plate_of):
    plate, clean = plate_of(PNGS[sort]), plate_of(tl.encode_png(SPRITE))
    assert boxes(plate) == boxes(clean)
    assert_array_equal(plate.raster(0, 2)[0], clean.raster(0, 2)[0])


def test_a_sprite_that_is_cut_short_is_named():
    whole = tl.encode_png(SPRITE)
    plate = tl.Plate.from_files("art", {"oak.png": whole, "elm.png": whole[:-30]})
    assert list(boxes(plate)) == ["oak"]
    assert "ignored 'elm.png', which is blank or damaged" in plate.notes


def world_from(folder, plate, more=""):
    recipe = saved(
        folder / "Mon monde.toml", f"[[stages]]\ntype='scatter'\nplate='{plate}'\n{more}"
    )
    return tl.load(recipe, seed=1)


@pytest.mark.parametrize(
    "path", ["Mes arts\\Forêt.SVG", "mes ARTS/forêt.svg", ".\\Mes arts\\Fore\u0302t.SVG"]
)
def test_a_recipe_finds_its_plate_by_any_spelling_and_from_any_folder(path, tmp_path, monkeypatch):
    plate = saved(tmp_path / "jeu/Mes arts/Forêt.SVG", svg(clip("oak", 0)))
    monkeypatch.chdir(plate.parent)
    assert plate in world_from(tmp_path / "jeu", path).sources


def test_a_recipe_names_clips_in_any_letter_case_and_unicode_form(tmp_path):
    for name in "Che\u0302ne.PNG", "Elm.png", "Fir.png":
        saved(tmp_path / "art" / name, tl.encode_png(SPRITE))
    clean = world_from(tmp_path, "art", 'only = ["Chêne", "Elm"]\nweights = { Elm = 5 }')
    typed = world_from(tmp_path, "art", 'only = ["che\u0302ne", "ELM"]\nweights = { elm = 5 }')
    assert typed.read(0, 0, 20, 20).digest() == clean.read(0, 0, 20, 20).digest()
    assert typed.clips == clean.clips


def test_clips_are_in_one_order_whichever_way_the_disk_spells_accents():
    def clips(accented):
        sprite = tl.encode_png(SPRITE)
        return tl.Plate.from_files("art", {f"{accented}.png": sprite, "fir.png": sprite}).clips

    assert clips("e\u0301rable") == clips("érable")
