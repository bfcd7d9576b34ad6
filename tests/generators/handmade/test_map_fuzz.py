"""A map file with any damage makes a world or a one-line error that names it, and nothing else."""

import io
import random
import re
import struct
import zlib

import numpy as np
import pytest
from PIL import Image

import tileloom as tl

CASES = 250
NAMES = ["water", "sand", "bridge", "door"]
GRID = np.array([[0, 0, 1, 1], [0, 2, 1, 3], [0, 0, 3, 1]], np.uint8)
SNIPPETS = [
    *(each.encode() for each in "\n\r\t\0\f\x85\u2028\ufeff\u0301 ,;\"'é\U0001f332"),
    *(b"sep=", b"\r\r\n", b"\xff", b"\xff\xff\xff\x7f", b"x" * 200_000, b"\n" * 300),
]


def text_file(form):
    symbols, gap = ("~.H+", "") if form == "txt" else (NAMES, "," if form == "csv" else "\t")
    text = "\n".join(gap.join(symbols[value] for value in row) for row in GRID)
    return text.encode(), dict(zip("~.H+", NAMES, strict=True))


def picture_file(mode):
    file = io.BytesIO()
    Image.fromarray(GRID * 17).convert(mode).save(file, "PNG", compress_level=0)
    return file.getvalue(), {f"#{n}{n}{n}": name for n, name in enumerate(NAMES)}


def damaged(data, dice):
    for _ in range(dice.randint(1, 3)):
        at = dice.randrange(len(data) + 1)
        new = dice.choice([dice.randbytes(1), dice.choice(SNIPPETS), b""])
        data = data[:at] + new + data[at + dice.choice([0, 1, len(new), len(new), 30]) :]
    return data


def damaged_behind_its_checksums(png, dice):
    whole, at, chunks = png[:8], 8, []
    while at < len(png):
        (length,) = struct.unpack_from(">I", png, at)
        chunks.append(png[at + 4 : at + 8 + length])
        at += length + 12
    if dice.random() < 0.4:
        kind = dice.choice([b"tRNS", b"PLTE", b"acTL", b"fcTL", b"iCCP", b"zTXt", b"gAMA", b"IHDR"])
        chunks.insert(
            dice.randint(1, len(chunks)), kind + dice.randbytes(dice.choice([0, 2, 8, 26]))
        )
    else:
        place = dice.randrange(len(chunks))
        chunks[place] = chunks[place][:4] + damaged(chunks[place][4:], dice)
    for chunk in chunks:
        whole += struct.pack(">I", len(chunk) - 4) + chunk + struct.pack(">I", zlib.crc32(chunk))
    return whole


@pytest.mark.filterwarnings("ignore:Invalid APNG")  # Pillow reads the still picture.
@pytest.mark.parametrize("form", ["txt", "csv", "tsv", "RGBA", "P", "L"])
def test_a_damaged_map_is_read_or_refused(form, tmp_path):
    dice, is_picture, refusals = random.Random(form), form.isupper(), []
    data, legend = picture_file(form) if is_picture else text_file(form)
    file = tmp_path / f"level.{'png' if is_picture else form}"
    for case in range(CASES):
        spoil = damaged_behind_its_checksums if is_picture and case % 4 else damaged
        file.write_bytes(spoil(data, dice))
        try:
            world = tl.World([tl.Map(file=file, legend=legend)], threads=1)
            world.read(*world.bounds)
        except tl.TileloomError as error:
            refusals.append(str(error).replace(str(tmp_path), ""))
    assert 0 < len(refusals) < CASES
    assert [each for each in refusals if not re.fullmatch(r".*level\..{10,900}", each)] == []


@pytest.mark.parametrize("name", ["file", "text", "legend", "x", "palette", "rows"])
def test_a_spoilt_parameter_is_used_or_refused(name):
    values = [
        *("", " ", "\0", "/", "a\nb", "~" * 5000, "\ud800", 2**40, -(2**40), 0.5, None, [], [""]),
        *(
            ["00", "0"],
            [" 0"],
            [{}],
            {"~": 1},
            {"~": "Water"},
            {"~": "lava"},
            {"": "sand"},
            {1: ""},
        ),
        *({"~": {}}, {"~": {"surface": "empty"}}, {"~": {"ground": "a b"}}, {"~": "a\nb"}),
    ]
    refusals = []
    for value in values:
        given = {"text": None if name == "file" else "~~", "legend": {"~": "water"}, name: value}
        try:
            world = tl.World([tl.Map(**given)], threads=1)
            world.read(*world.bounds)
        except tl.TileloomError as error:
            refusals.append(str(error))
    assert refusals
    assert [message for message in refusals if "\n" in message] == []
