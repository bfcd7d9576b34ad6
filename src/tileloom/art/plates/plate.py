"""A plate, and how to load one."""

import io
import math
import statistics
import xml.etree.ElementTree as ET
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from tileloom.art.plates.geometry import Box
from tileloom.core.arrays import Bytes
from tileloom.core.files import PathLike

_BUILT_IN = Path(__file__).parent / "built_in"
_LABEL = "{http://www.inkscape.org/namespaces/inkscape}label"


@dataclass(frozen=True)
class Clip:
    name: str
    crop: Box
    footprint: Box


def _box(layer: ET.Element) -> Box:
    shift = layer.get("transform", "translate(0 0)")[10:-1].replace(",", " ").split()
    x, y, w, h = (float(layer[0].get(key, 0)) for key in ("x", "y", "width", "height"))
    return Box(x + float(shift[0]), y + float(shift[1]), w, h)


class Plate:
    def __init__(self, data: bytes) -> None:
        self._root = ET.fromstring(data)
        self._layers = layers = {g.get(_LABEL, ""): g for g in self._root}
        self.notes: tuple[str, ...] = ()
        self.clips = tuple(
            Clip(name, _box(layers[f"{name}-crop"]), _box(layers[f"{name}-path"]))
            for name in layers
            if f"{name}-crop" in layers
        )

    def tile_width(self, unit_tiles: float | None = None) -> float:
        if "unit" in self._layers:
            return _box(self._layers["unit"]).w / (unit_tiles or 1)
        return statistics.median(clip.footprint.w for clip in self.clips) / 1.5

    def raster(
        self, clip_index: int, pixels_per_unit: float, outline: float = 1.0, pastel: float = 0.0
    ) -> tuple[Bytes, tuple[float, float]]:
        import resvg_py
        from PIL import Image

        clip = self.clips[clip_index]
        x, y = clip.crop[:2]
        w, h = (math.ceil(side * pixels_per_unit) for side in clip.crop[2:])
        view = f"{x} {y} {w / pixels_per_unit} {h / pixels_per_unit}"
        root = ET.Element(self._root.tag, self._root.attrib, width=str(w), height=str(h))
        root.set("viewBox", view)
        root.append(self._layers[clip.name])
        png = resvg_py.svg_to_bytes(ET.tostring(root, "unicode"), skip_system_fonts=True)
        return np.array(Image.open(io.BytesIO(png)).convert("RGBA")), (x, y)


def plate_names() -> list[str]:
    return sorted(path.stem for path in _BUILT_IN.glob("*.svg"))


def load_plate(source: PathLike) -> Plate:
    path = _BUILT_IN / f"{source}.svg" if source in plate_names() else Path(source)
    return Plate(path.read_bytes())
