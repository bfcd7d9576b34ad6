import numpy as np


def side_by_side(pictures, gap=12):
    """Pictures of one height in a row, with a transparent gap between them."""
    return np.hstack([np.pad(p, ((0, 0), (gap, 0), (0, 0))) for p in pictures])[:, gap:].copy()
