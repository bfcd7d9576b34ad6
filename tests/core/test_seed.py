import os
import subprocess
import sys

import numpy as np
import pytest

import tileloom as tl


def test_a_number_and_its_text_are_one_seed():
    assert tl.Seed(42) == tl.Seed("42") == tl.Seed(np.int64(42)) == tl.Seed(tl.Seed(42))


def test_both_unicode_forms_are_one_seed():
    assert tl.Seed("\u00eele") == tl.Seed("i\u0302le")


def test_awkward_seeds_differ_and_survive_printing():
    seeds = [tl.Seed(value) for value in (0, 1, -1, 2**64, 2**64 - 1, 2**200, "", "île", "\udc80")]
    seeds += [tl.Seed(0, 0), tl.Seed(0, 1), tl.Seed(1, 0), tl.Seed.random(), tl.Seed.random()]
    assert len(set(seeds)) == len({seed.key for seed in seeds}) == len(seeds)
    assert [tl.Seed(str(seed)) for seed in seeds] == seeds


def test_seeds_do_not_depend_on_the_process():
    values = (0, -1, 2**64, "île")
    code = f"from tileloom.core.seed import Seed; print([Seed(v).words for v in {values!a}])"
    for hash_seed in "1", "2":
        environment = os.environ | {"PYTHONHASHSEED": hash_seed}
        printed = subprocess.check_output([sys.executable, "-c", code], env=environment, text=True)
        assert printed.strip() == str([tl.Seed(value).words for value in values])


@pytest.mark.parametrize("arguments", [(1.5,), (None,), (True,), (-1, 0), (0, 2**64), ("a", 1)])
def test_other_things_are_refused(arguments):
    with pytest.raises(tl.TileloomError, match="seed"):
        tl.Seed(*arguments)
