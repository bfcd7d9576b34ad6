import gc
import tracemalloc

import pytest

import tileloom as tl


@pytest.mark.parametrize("preset", tl.presets())
def test_a_read_leaves_no_arrays_for_the_garbage_collector(preset):
    """The collector counts objects, not bytes, so a server would grow by gigabytes first."""
    world = tl.load(preset, seed=1, threads=1)
    world.read(0, 0, 300, 300)
    world.clear_cache()
    gc.collect()
    gc.disable()
    tracemalloc.start()
    try:
        world.read(0, 0, 300, 300)
        before = tracemalloc.get_traced_memory()[0]
        gc.collect()
        freed = before - tracemalloc.get_traced_memory()[0]
    finally:
        tracemalloc.stop()
        gc.enable()
    assert freed < 300 * 300
