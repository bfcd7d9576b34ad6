"""Xoroshiro128++, for work that draws numbers one after another.

A stream is only safe inside one whole piece of work, such as a plan's region. Anything that a
window can cut in two takes its randomness from a hash of position instead.
"""

import numpy as np

from tileloom.core.arrays import Words
from tileloom.core.jit import inner, kernel
from tileloom.core.seed import Seed, SeedLike

# x^(2^64) and x^(2^96) modulo the generator's characteristic polynomial.
_JUMP_64 = 0x0992CCAF6A6FCA05_2BD7A6A6E99C2DDC
_JUMP_96 = 0x9C6E6877736C46E3_360FD5F2CF8D5D99


class Xoroshiro128PP:
    """A generator of 64-bit numbers with a period of 2^128 - 1. The seed's words are its state.

    >>> hex(Xoroshiro128PP(Seed(1, 2)).next())
    '0x60001'
    """

    MIN = 0
    MAX = 2**64 - 1

    def __init__(self, seed: SeedLike) -> None:
        start = Seed(seed)
        if start.words == (0, 0):  # The one state that only ever gives 0.
            start = start.derive("nonzero")
        self.state: Words = np.array(start.words, dtype=np.uint64)
        """The two words that kernels advance with `next_word`."""

    def next(self) -> int:
        """The next number, from `MIN` to `MAX`."""
        return int(_next(self.state))

    __call__ = next

    def jump_64(self) -> "Xoroshiro128PP":
        """A new generator 2^64 numbers ahead of this one, which stays where it is."""
        return self._jumped(_JUMP_64)

    def jump_96(self) -> "Xoroshiro128PP":
        """A new generator 2^96 numbers ahead of this one, which stays where it is."""
        return self._jumped(_JUMP_96)

    def _jumped(self, polynomial: int) -> "Xoroshiro128PP":
        walker, target = self.state.copy(), np.zeros_like(self.state)
        for power in range(128):
            if polynomial >> power & 1:
                target ^= walker
            _next(walker)
        return Xoroshiro128PP(Seed(*target.tolist()))


@inner
def _rotated(word: np.uint64, bits: int) -> np.uint64:
    return (word << np.uint64(bits)) | (word >> np.uint64(64 - bits))


@inner
def next_word(state: Words) -> np.uint64:
    """Advance `state` in place and return 64 random bits."""
    first, second = state[0], state[1]
    word: np.uint64 = _rotated(first + second, 17) + first
    second ^= first
    state[0] = _rotated(first, 49) ^ second ^ (second << np.uint64(21))
    state[1] = _rotated(second, 28)
    return word


@kernel
def _next(state: Words) -> np.uint64:
    return next_word(state)
