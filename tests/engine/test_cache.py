import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from tileloom.engine.cache import Cache


def test_threads_that_ask_at_once_share_one_computation():
    cache, calls, all_asking = Cache(2**20), [], threading.Barrier(8)

    def compute():
        calls.append(1)
        threading.Event().wait(0.05)
        return np.arange(3)

    def ask(_):
        all_asking.wait()
        return cache.get("key", compute)

    with ThreadPoolExecutor(8) as pool:
        assert len({id(result) for result in pool.map(ask, range(8))}) == len(calls) == 1


def test_the_least_recently_used_goes_first():
    cache, built = Cache(25_000), []
    for key in "abacab":
        cache.get(key, lambda key=key: built.append(key) or np.zeros(10_000, np.uint8))
        assert cache.bytes <= cache.budget
    assert built == list("abcb")


def test_nested_arrays_are_read_only():
    result = Cache(0).get(1, lambda: {"rooms": [(np.zeros(2),)]})
    with pytest.raises(ValueError, match="read-only"):
        result["rooms"][0][0][0] = 1


def test_a_failure_is_not_remembered():
    cache = Cache(1000)
    with pytest.raises(ZeroDivisionError):
        cache.get(1, lambda: 1 / 0)
    assert cache.get(1, lambda: "fine") == "fine"
