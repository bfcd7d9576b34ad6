"""The first table of the page, as bars on a logarithmic scale."""

import math
import re
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw, ImageFont

PAGE = Path(__file__).parent.parent / "performance.md"
PAPER, INK, FAINT, BAR, TARGET = "#1b202c", "#f4eedc", "#8b93a7", "#7aa953", "#ecc880"
WIDTH, LEFT, RIGHT, ROW, TOP = 900, 330, 820, 46, 44
LOWEST, HIGHEST = 0.1, 1000


def rows():
    table = re.search(r"^\|--.*\n((?:\|.*\n)+)", PAGE.read_text("utf-8"), re.M)[1]
    for line in table.replace("`", "").replace("²", " squared").splitlines():
        work, _, peer, _, ratio, target = (cell.strip() for cell in line.split("|")[1:-1])
        yield work, peer, float(ratio.removesuffix("x")), float(target.removesuffix("x"))


def across(ratio):
    return LEFT + (RIGHT - LEFT) * math.log(ratio / LOWEST) / math.log(HIGHEST / LOWEST)


def pictures():
    bars = list(rows())
    image = Image.new("RGBA", (WIDTH, TOP + ROW * len(bars) + 36), PAPER)
    pen, large, small = ImageDraw.Draw(image), *map(ImageFont.load_default, (16, 13))
    bottom = TOP + ROW * len(bars)
    pen.text(
        (LEFT, 22), "Times as fast as the peer. The gold mark is our target.", FAINT, small, "lm"
    )
    for ratio in 0.1, 1, 10, 100, 1000:
        pen.line((across(ratio), TOP, across(ratio), bottom), FAINT if ratio == 1 else "#2d3446")
        pen.text((across(ratio), bottom + 14), f"{ratio:g}x", FAINT, small, "mm")
    for number, (work, peer, ratio, target) in enumerate(bars):
        y = TOP + ROW * number + ROW // 2
        pen.text((LEFT - 14, y - 8), work, INK, large, "rm")
        pen.text((LEFT - 14, y + 10), f"against {peer}", FAINT, small, "rm")
        pen.rectangle((LEFT, y - 10, across(ratio), y + 10), BAR)
        pen.rectangle((across(target) - 1, y - 14, across(target) + 1, y + 14), TARGET)
        pen.text((across(max(ratio, target)) + 10, y), f"{ratio:g}x", INK, large, "lm")
    yield "performance", np.array(image)
