"""Input past a limit is refused before the memory for it is asked for."""

import subprocess
import sys

import pytest

SCRIPT = """
import resource
from pathlib import Path

import numpy as np
import tileloom as tl

world, huge = tl.load("mushrooms", seed=1, threads=1), 10**6
vast = np.broadcast_to(False, (huge, huge))
Path("deep.toml").write_text("a = " + "[" * 10**5)
laughs = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(12))
Path("laughs.svg").write_text(f'<!DOCTYPE svg [<!ENTITY e0 "ha">{laughs}]><svg>&e12;</svg>')
for name in "long.toml", "long.svg", "long.tsx", "long.csv":
    with open(name, "wb") as file:
        file.truncate(2**32)

held = int(Path("/proc/self/statm").read_text().split()[0]) * resource.getpagesize()
resource.setrlimit(resource.RLIMIT_AS, (held + 2**29, held + 2**29))
for call in Path("calls").read_text().splitlines():
    try:
        eval(call)
    except tl.TileloomError:
        print(call)
"""
CALLS = """\
world.read(0, 0, huge, huge)
world.fill(0, 0, huge, huge, "water")
world.find("water", radius=10**9)
world.path((0, 0), (10**9, 0))
tl.render(world, 0, 0, 9000, 9000)
tl.render_text(world, 0, 0, 9000, 9000)
tl.preview(world, 0, 0, huge, huge, huge)
tl.export(world, 0, 0, 16000, 16000, "map.tmx")
tl.PerlinNoise(1).grid(0, 0, huge, huge, scale=0.1)
tl.generate_dungeon(huge, huge)
tl.flood_dist(vast, (0, 0))
tl.smooth_caves(vast)
tl.find_groups(vast)
tl.fill_holes(vast)
tl.shore_tiles(vast)
tl.Lattice(1, min_span=4, max_span=9).grow(tl.Rect(0, 0, huge, huge))
tl.fill_region([(1, 1)], tl.Rect(0, 0, huge, huge))
tl.plant_forest("rocks", huge, huge)
tl.World([tl.Cells(count=10**9)], bounds=(0, 0, huge, huge))
tl.quadkeys_covering(0, 0, huge, huge, 1)
tl.load("deep.toml")
tl.load("long.toml")
tl.load_plate("laughs.svg")
tl.load_plate("long.svg")
tl.load("valley", tileset="long.tsx")
tl.World([tl.Map(file="long.csv")])
"""


@pytest.mark.skipif(sys.platform != "linux", reason="needs Linux's cap on address space")
def test_each_is_refused_with_half_a_gibibyte_to_spare(tmp_path):
    (tmp_path / "calls").write_text(CALLS)
    run = subprocess.run(
        [sys.executable, "-c", SCRIPT], cwd=tmp_path, capture_output=True, text=True
    )
    assert (run.stderr, run.stdout) == ("", CALLS)
