import numpy as np

import tileloom as tl


def test_the_published_outputs():
    rng = tl.Xoroshiro128PP(tl.Seed(1, 2))
    assert rng.jump_64().next() == 0x6115FF4C07D8C03E
    assert rng.jump_96().next() == 0xBB077DA55888837C
    assert [rng.next(), rng(), rng()] == [0x60001, 0x260C000660007, 0x180ACC04718606D3]


def test_jumps_equal_powers_of_the_step_matrix():
    def bits(rng):
        return np.unpackbits(rng.state.view(np.uint8), bitorder="little").astype(float)

    columns = []
    for bit in range(128):
        rng = tl.Xoroshiro128PP(tl.Seed(1 << bit & 2**64 - 1, 1 << bit >> 64))
        rng.next()
        columns.append(bits(rng))
    powers = [np.array(columns).T]
    for _ in range(96):
        powers.append(powers[-1] @ powers[-1] % 2)

    rng = tl.Xoroshiro128PP("any state")
    assert (bits(rng.jump_64()) == powers[64] @ bits(rng) % 2).all()
    assert (bits(rng.jump_96()) == powers[96] @ bits(rng) % 2).all()


def test_the_zero_seed_is_not_stuck():
    rng = tl.Xoroshiro128PP(tl.Seed(0, 0))
    assert len({rng.next() for _ in range(10)}) == 10
