"""Patches: what reading a window gives."""

import hashlib
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tileloom.core.arrays import Mask
from tileloom.engine.features import Features, Marker, footprint_tiles
from tileloom.engine.kinds import Kinds
from tileloom.engine.layers import Layers


class Patch:
    """A window of a world. Its arrays are the caller's own: changing them changes no world."""

    def __init__(self, layers: Layers, kinds: Kinds, surfaces: Kinds) -> None:
        self.rect, self.kinds, self.surfaces = layers.rect, kinds, surfaces
        self.layers: dict[str, NDArray[Any]] = dict(layers.arrays)
        """Grids by name, `[y, x]`: `ground`, `surface`, `reserved` and any that stages add."""
        self.props: Features = self.layers.pop("props")
        """Each prop whose footprint touches the patch, back to front."""
        self._markers: Features = self.layers.pop("markers")

    @cached_property
    def markers(self) -> list[Marker]:
        """The markers inside the patch, in reading order."""
        return list(map(Marker._make, self._markers.tolist()))

    @cached_property
    def walkable(self) -> Mask:
        """Where one can stand: a surface decides over its ground, and footprints block."""
        ground, surface = self.layers["ground"], self.layers["surface"]
        walkable: Mask = self.kinds.walkable[ground]
        if surface.any():
            np.copyto(walkable, self.surfaces.walkable[surface], where=surface != 0)
        if len(self.props):
            walkable &= ~self._under(self.props[self.props["blocks"]])
        return walkable

    def digest(self) -> str:
        """The SHA-256, in hex, of the window, its layers, walkability, props and markers."""
        parts = self.layers | {"walkable": self.walkable}
        parts |= {"props": self.props, "markers": self._markers}
        digest = hashlib.sha256(str(self.rect).encode())
        for name in sorted(parts):
            digest.update(f"\n{name} {parts[name].dtype.str} {parts[name].size}\n".encode())
            digest.update(np.ascontiguousarray(parts[name]).view(np.uint8).data)
        return digest.hexdigest()

    def _under(self, props: Features) -> Mask:
        # Mark each footprint's corners and let two running sums fill it in.
        x, y, w, h = self.rect
        left, top, right, bottom = footprint_tiles(props)
        left, right = np.clip(left - x, 0, w), np.clip(right - x, 0, w)
        top, bottom = np.clip(top - y, 0, h), np.clip(bottom - y, 0, h)
        cover = np.zeros((h + 1, w + 1), dtype=np.int32)
        for corner, sign in ((top, left), 1), ((top, right), -1), ((bottom, left), -1):
            np.add.at(cover, corner, sign)
        np.add.at(cover, (bottom, right), 1)
        under: Mask = cover.cumsum(0, dtype=np.int32).cumsum(1, dtype=np.int32)[:h, :w] > 0
        return under

    def __repr__(self) -> str:
        return f"<Patch {self.rect} of {', '.join(self.layers)}>"
