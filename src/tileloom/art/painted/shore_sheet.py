"""The 20-cell shore sheet."""

import numpy as np

from tileloom.art.sheet import Sheet
from tileloom.engine.kinds import Kind


def paint_shore_sheet(rock: Kind, soil: Kind, water: Kind) -> Sheet:
    kinds = [water] * 16 + [soil, soil, rock, water]
    colours = np.array([(*kind.rgb, 255) for kind in kinds], dtype=np.uint8)
    return Sheet(np.tile(colours[:, None, None], (1, 16, 16, 1)), columns=4)
