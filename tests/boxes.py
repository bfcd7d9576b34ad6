"""Brute-force checks of a packing, on a grid with a cell for each unit."""

import numpy as np

import tileloom as tl


def cover(boxes, rect, gap=0, wrap=False):
    """How many boxes, each grown by `gap` to the right and below, lie on each cell of `rect`."""
    counts = np.zeros(rect.shape, dtype=np.int16)
    for x, y, w, h in boxes[["x", "y", "w", "h"]].tolist():
        if wrap:
            rows, cols = np.arange(y, y + h + gap) - rect.y, np.arange(x, x + w + gap) - rect.x
            counts[np.ix_(rows % rect.h, cols % rect.w)] += 1
        elif (part := tl.Rect(x, y, w + gap, h + gap) & rect).area:
            counts[part.within(rect)] += 1
    return counts


def free_spots(closed, w, h):
    """The number of places where a `w` by `h` box covers no closed cell."""
    sums = np.pad(closed.cumsum(axis=0).cumsum(axis=1), ((1, 0), (1, 0)))
    return int((sums[h:, w:] - sums[:-h, w:] - sums[h:, :-w] + sums[:-h, :-w] == 0).sum())


def near_boxes(boxes, rect, gap, wrap=False):
    """The cells of `rect` that are under a box or less than `gap` from one."""
    moved = boxes.copy()
    moved["x"] -= gap
    moved["y"] -= gap
    return cover(moved, rect, 2 * gap, wrap) > 0


def in_sixteenths(window):
    return tl.Rect(*(16 * number for number in window))


def fine(tiles):
    """A grid of tiles as a grid of sixteenths."""
    return tiles.repeat(16, axis=0).repeat(16, axis=1)
