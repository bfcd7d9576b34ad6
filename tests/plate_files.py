"""Plates written as drawing programs save them."""

from pathlib import Path

import tileloom as tl

NAMESPACES = (
    'xmlns="http://www.w3.org/2000/svg" xmlns:xlink="http://www.w3.org/1999/xlink" '
    'xmlns:inkscape="http://www.inkscape.org/namespaces/inkscape"'
)
RED, GREEN, BLUE = (255, 0, 0, 255), (0, 128, 0, 255), (0, 0, 255, 255)


def svg(*parts, page='width="744.09" height="1052.36"'):
    return f"<svg {NAMESPACES} {page}>\n" + "\n".join(parts) + "\n</svg>\n"


def layer(label, *parts, more=""):
    start = f'<g inkscape:groupmode="layer" inkscape:label="{label}" {more}>'
    return start + "".join(parts) + "</g>"


def rect(x, y, w, h, more='style="fill:#ff00ff;fill-opacity:0.3"'):
    return f'<rect x="{x}" y="{y}" width="{w}" height="{h}" {more}/>'


def tree(x, y=0, fill="red"):
    """A crown and a trunk that fill (x + 10, y + 10, 60, 80)."""
    crown = f'<circle cx="{x + 40}" cy="{y + 40}" r="30" fill="{fill}"/>'
    return rect(x + 35, y + 60, 10, 30, 'fill="brown"') + crown


def guides(name, x, y=0, more=""):
    crop = layer(f"{name}-crop", rect(x, y, 80, 100), more=more)
    return crop + layer(f"{name}-path", rect(x + 20, y + 70, 40, 20), more=more)


def clip(name, x, y=0, fill="red"):
    return layer(name, tree(x, y, fill)) + guides(name, x, y)


def plate_of(*parts, **options):
    return tl.Plate.from_files("trees.svg", {"plate.svg": svg(*parts, **options).encode()})


def saved(path, data):
    path = Path(path)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(data.encode() if isinstance(data, str) else data)
    return path


def colour_at(plate, index, x, y):
    """The colour of a clip at a point of the page."""
    pixels, (left, top) = plate.raster(index, 1)
    return tuple(pixels[int(y - top), int(x - left)].tolist())


def boxes(plate):
    return {clip.name: (clip.crop, clip.footprint) for clip in plate.clips}
