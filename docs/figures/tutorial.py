"""Each picture is what the page's own files and commands give."""

import re
import runpy
from contextlib import chdir
from pathlib import Path
from tempfile import TemporaryDirectory

import tileloom as tl
from tileloom.apps import cli

_PAGE = Path(__file__).parent.parent / "tutorial.md"


def write_files():
    """Save each block that starts with a file's name in the current folder, and make the art."""
    for text, name in re.findall(
        r"^```\w+\n(# (\S+)\n.*?)^```", _PAGE.read_text("utf-8"), re.M | re.S
    ):
        Path(name).write_text(text, "utf-8")
    runpy.run_path("make_art.py")


def pictures():
    commands = re.findall(r"^\$ tileloom (render .* -o (\w+)\.png)", _PAGE.read_text("utf-8"), re.M)
    drawn = []
    with TemporaryDirectory() as folder, chdir(folder):
        write_files()
        for command, name in commands:
            cli.run(command.split())
            drawn.append((f"tutorial-{name}", tl.load_picture(f"{name}.png")))
    return drawn
