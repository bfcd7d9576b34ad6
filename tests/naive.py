"""Slow, obvious versions of the terrain's algorithms, over whole maps."""

import math
from collections import deque

import numpy as np

SIDES = [(0, -1), (1, 0), (0, 1), (-1, 0)]
AROUND = [(dx, dy) for dy in (-1, 0, 1) for dx in (-1, 0, 1) if dx or dy]


def absorb(key, number):
    bits = (int(key) + number * 0x9E3779B97F4A7C15) % 2**64
    bits = (bits ^ bits >> 30) * 0xBF58476D1CE4E5B9 % 2**64
    bits = (bits ^ bits >> 27) * 0x94D049BB133111EB % 2**64
    return bits ^ bits >> 31


def hash_at(key, x, y):
    return absorb(absorb(key, y), x)


def perlin(key, x, y, scale, octaves, persistence):
    """Textbook Perlin noise: four dot products, blended."""
    total = 0.0
    for octave in range(octaves):
        u, v = (
            position * scale * 2**octave + (hash_at(key, axis, octave) >> 11) / 2**53
            for axis, position in ((1, x), (2, y))
        )
        value = 0.0
        for i in math.floor(u), math.floor(u) + 1:
            for j in math.floor(v), math.floor(v) + 1:
                angle = ((hash_at(hash_at(key, 0, octave), i, j) >> 56) - 63) * math.tau / 256
                gx, gy = (int(round(127 * part, 9)) for part in (math.cos(angle), math.sin(angle)))
                weight = math.prod(
                    1 - (6 * t**5 - 15 * t**4 + 10 * t**3) for t in map(abs, (u - i, v - j))
                )
                value += weight * (gx * (u - i) + gy * (v - j)) / 127
        total += value * persistence**octave
    return total * 1.4142 / sum(persistence**octave for octave in range(octaves))


def groups(mask, steps):
    """Each connected group as a list of (x, y) in reading order, found breadth first."""
    left = {(x, y) for y, x in np.argwhere(mask).tolist()}
    for start in sorted(left, key=lambda tile: tile[::-1]):
        if start in left:
            left.remove(start)
            group, queue = [], deque([start])
            while queue:
                x, y = queue.popleft()
                group.append((x, y))
                found = {(x + dx, y + dy) for dx, dy in steps} & left
                left -= found
                queue.extend(found)
            yield sorted(group, key=lambda tile: tile[::-1])


def small_inner_groups(mask, steps, threshold):
    h, w = mask.shape
    for group in groups(mask, steps):
        if len(group) < threshold and all(0 < x < w - 1 and 0 < y < h - 1 for x, y in group):
            yield group


def smooth_mountains(ground, threshold, mountain, key, origin=(0, 0)):
    result = ground.copy()
    for group in small_inner_groups(ground == mountain, AROUND, threshold):
        # The tiles around the group, each once; runs of the group come in reading order.
        around = {}
        for x, y in group:
            if (x - 1, y) not in group:
                stop = next(end for end in range(x, ground.shape[1]) if (end, y) not in group)
                around |= dict.fromkeys(
                    (i, j) for j in (y - 1, y, y + 1) for i in range(x - 1, stop + 1)
                )
        kinds = [ground[y, x] for x, y in around if (x, y) not in group]
        for x, y in group:
            bits = hash_at(key, origin[0] + x, origin[1] + y)
            result[y, x] = kinds[(bits >> 32) * len(kinds) >> 32]
    return result


def fill_holes(ground, threshold, mountain):
    result = ground.copy()
    for group in small_inner_groups(ground != mountain, SIDES, threshold):
        for x, y in group:
            result[y, x] = mountain
    return result
