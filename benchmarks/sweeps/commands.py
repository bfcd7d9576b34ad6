"""Every command as a whole process, on one thread. `tileloom presets` is what starting costs."""

import http.client
import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from functools import cache, partial
from pathlib import Path

import tileloom as tl
from sweeps import FAR, Call, Job, Sized

SEED = "--seed sweep"
# At the art's own scale, ten times 1024² would pass the limit on a picture's pixels.
FOR_EVERY_PRESET = {"render": "--scale 1", "export": "", "stats": "", "bake": ""}
# At ten times 1024², their props make these two take most of a minute together.
SMALLER_SIDES = {("export", "overworld"): 256, ("export", "mushrooms"): 256}
ONE_OFFS = [
    "--help",
    "presets",
    "init",
    f"render {SEED}",
    f"render {SEED} --text",
    f"render {SEED} --floor 1",
    f"render {SEED} --overlay biomes --overlay cells --overlay footprints --overlay walkable",
    "render --seeds 1..4",
    f"explain {SEED} --at {FAR},{-FAR}",
    f"scatter conifers {SEED}",
    f"scatter conifers {SEED} --wrap -o forest.svg",
]


def cases() -> Iterator[Sized | Call]:
    for line in ONE_OFFS:
        yield Call(_named(line), partial(_command, line))
    for preset in tl.presets():
        is_endless = tl.load(preset, seed="sweep").bounds is None
        for command, options in FOR_EVERY_PRESET.items():
            line = f"{command} {preset} {SEED} --threads 1 {options}"
            if is_endless:
                side = SMALLER_SIDES.get((command, preset), 1024)
                yield Sized(_named(line), partial(_in_window, line), side)
            else:
                yield Call(_named(line), partial(_command, line))
    for line, side in [
        (f"render {SEED} --threads 1", 128),
        (f"render {SEED} --threads 1 --preview", 1024),
        (f"verify terrain {SEED}", 128),
    ]:
        yield Sized(_named(line), partial(_in_window, line), side)
    yield Sized("`tileloom diff`, in pixels", _diff)
    yield Call("`tileloom tileset`", _tileset)
    for line in f"serve {SEED}", f"view {SEED} --no-browser":
        yield Call(f"{_named(line)}, to its first picture", lambda line=line: partial(_visit, line))
    yield Call("`tileloom play`, to its first frame", lambda: _play)


def _named(line: str) -> str:
    return f"`tileloom {' '.join(line.replace(SEED, '').replace('--threads 1', '').split())}`"


@cache
def _scratch() -> tempfile.TemporaryDirectory[str]:
    return tempfile.TemporaryDirectory()


def _input(name: str, picture: object) -> str:
    Path(_scratch().name, name).write_bytes(tl.encode_png(picture))
    return f"../{name}"


def _start(line: str) -> subprocess.Popen[str]:
    """In an empty folder, or a bake would resume and `init` refuse."""
    folder = Path(_scratch().name, "outputs")
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir()
    return subprocess.Popen(
        [sys.executable, "-m", "tileloom", *line.split()],
        cwd=folder,
        env=os.environ | {"SDL_VIDEODRIVER": "dummy"},
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
    )


def _finish(process: subprocess.Popen[str]) -> None:
    said, _ = process.communicate()
    if process.returncode:
        raise SystemExit(f"{' '.join(process.args)} failed:\n{said}")


def _command(line: str) -> Job:
    return lambda: _finish(_start(line))


def _in_window(line: str, side: int) -> Job:
    return _command(f"{line} --window {-side // 2},{-side // 2},{side},{side}")


def _diff(side: int) -> Job:
    name = _input("map.png", tl.render(tl.load("terrain", seed="sweep"), 0, 0, side, side, scale=1))
    return _command(f"diff {name} {name} -o mask.png")


def _tileset() -> Job:
    name = _input("shore.png", tl.load("valley").tileset.sheet.picture())
    return _command(f"tileset {name} --layout shore")


def _visit(line: str) -> None:
    with _start(f"{line} --port 0") as process:
        try:
            address = next(said for said in process.stdout if "http://" in said).split("/")[2]
            connection = http.client.HTTPConnection(address)
            connection.request("GET", "/tiles/4/0/0.png")
            tl.load_picture("answer.png", connection.getresponse().read())
            connection.close()
        finally:
            process.terminate()


def _play() -> None:
    process = _start(f"play {SEED} --save ../game.tileloom")
    save = Path(_scratch().name, "game.tileloom")
    while not save.exists() and process.poll() is None:
        time.sleep(0.01)
    process.terminate()  # Once the window is open, that is the same as closing it.
    _finish(process)
    save.unlink()
