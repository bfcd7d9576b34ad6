import numpy as np

import tileloom as tl

PAPER, INK = (246, 241, 229, 255), (120, 116, 124, 255)
PIECES = {
    tl.Rect(0, 0, 13, 9): (63, 143, 201, 255),
    tl.Rect(10, 3, 12, 9): (214, 96, 66, 255),
    tl.Rect(20, 1, 11, 8): (88, 156, 70, 255),
}


def pictures():
    yield "lattice", _grown_in_pieces()
    yield "city", tl.render(tl.load("city", seed=2), 56, 0, 134, 90, scale=6)


def _grown_in_pieces():
    lattice = tl.Lattice(1, min_span=12, max_span=38, thin=0.15)
    added = {colour: lattice.grow(piece) for piece, colour in PIECES.items()}
    points = (lattice.node_positions - lattice.bounds[0]).astype(int) + 20
    w, h = points.max(axis=0) + 21
    picture = np.full((h, w, 4), PAPER, dtype=np.uint8)
    for (left, top), (right, bottom) in points[lattice.edge_ends]:
        picture[top - 1 : bottom + 1, left - 1 : right + 1] = INK
    for colour, ids in added.items():
        for x, y in points[ids]:
            picture[y - 4 : y + 4, x - 3 : x + 3] = picture[y - 3 : y + 3, x - 4 : x + 4] = colour
    return picture
