"""Each picture is what the page's own command writes."""

import re
from pathlib import Path
from tempfile import TemporaryDirectory

import tileloom as tl
from tileloom.apps import cli

_PAGE = Path(__file__).parent.parent / "gallery.md"


def pictures():
    commands = re.findall(r"^\$ tileloom render (\w+) (.*)", _PAGE.read_text("utf-8"), re.M)
    with TemporaryDirectory() as folder:
        for preset, options in commands:
            path = Path(folder, f"{preset}.png")
            cli.run(["render", preset, *options.split(), "-o", str(path)])
            yield f"gallery-{preset}", tl.load_picture(path)
