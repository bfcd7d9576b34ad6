import json
import os
import shutil
import signal
import subprocess
import sys
import time
from contextlib import ExitStack, contextmanager
from pathlib import Path

import dask
import distributed
import numpy as np
import pytest
import zarr
from numpy.testing import assert_array_equal

import tileloom as tl
from tileloom.engine.evaluator import Evaluator
from tileloom.world.baking import workers

# Two shards by two, all but the first thin, with ragged last chunks.
WINDOW = tl.Rect(-2000, -1900, 2300, 2090)
STRIP = tl.Rect(-5000, 7, 40 * 2048, 300)


@pytest.fixture(scope="module")
def overworld():
    return tl.load("overworld", seed=1)


@pytest.fixture(scope="module")
def baked(overworld, tmp_path_factory):
    path = tmp_path_factory.mktemp("baked") / "world.zarr"
    assert tl.bake(overworld, *WINDOW, path) == (4, 0)
    return path


@pytest.fixture
def store(baked, tmp_path):
    return Path(shutil.copytree(baked, tmp_path / "copy.zarr"))


def arrays_of(path):
    return {
        str(file.relative_to(path)): file.read_bytes()
        for folder in ("layers", "props", "markers", "written")
        for file in (path / folder).rglob("[!.]*")
        if file.is_file()
    }


def test_plain_zarr_reads_layers_props_and_markers(overworld, baked):
    root, patch = zarr.open_group(baked, mode="r"), overworld.read(*WINDOW)
    assert root["layers/ground"].shards == (2048, 2048)
    assert root.attrs["tileloom"]["kinds"][3]["name"] == overworld.kinds[3].name
    for name, grid in (patch.layers | {"surface": patch.laid_surface}).items():
        assert_array_equal(root["layers"][name][:], grid, name)

    tables = [table for _, table in root["props"].arrays()]
    rows = np.unique(np.concatenate([table[:] for table in tables]), axis=0)
    expected = np.column_stack(
        [patch.props[n].astype(np.int64) for n in tables[0].attrs["columns"]]
    )
    assert_array_equal(rows, np.unique(expected, axis=0))
    markers = {
        (table.attrs["kinds"][kind], x, y, id % 2**64)
        for _, table in root["markers"].arrays()
        for kind, x, y, id in table[:].tolist()
    }
    assert markers == set(patch.markers) != set()


def test_a_loaded_store_generates_nothing_inside_its_window(overworld, baked, monkeypatch):
    windows = [
        WINDOW,
        tl.Rect(30, 130, 40, 40),
        tl.Rect(-1745, -1645, 2, 2),
        tl.Rect(299, 189, 1, 1),
    ]
    expected, loaded = [overworld.read(*window).digest() for window in windows], tl.load(baked)
    monkeypatch.delattr(Evaluator, "_apply")
    assert [loaded.read(*window).digest() for window in windows] == expected


@pytest.mark.parametrize("window", [(-2050, -1950, 100, 100), (250, 150, 99, 99), (9000, 0, 9, 9)])
def test_a_loaded_store_is_the_same_world_past_its_window(overworld, baked, window):
    assert tl.load(baked).read(*window).digest() == overworld.read(*window).digest()


@pytest.mark.parametrize(
    "key", ["written/c/0/1", "layers/ground/c/0/1", "layers/biome/c/0/1", "props/0.1/c/0/0"]
)
@pytest.mark.parametrize(
    "harm", [os.remove, lambda path: os.truncate(path, 0)], ids=["lost", "cut"]
)
def test_a_harmed_shard_is_not_trusted_and_is_baked_again(overworld, baked, store, key, harm):
    harm(store / key)
    window = 20, -900, 60, 60
    assert tl.load(store).read(*window).digest() == overworld.read(*window).digest()
    assert tl.bake(overworld, *WINDOW, store) == (1, 3)
    assert arrays_of(store) == arrays_of(baked)


def test_plain_zarr_finds_no_kind_in_an_unwritten_shard(store):
    (store / "layers/ground/c/1/1").unlink()
    assert (zarr.open_array(store / "layers/ground")[2048:, 2048:] == tl.OFF_MAP).all()


def test_flipped_bytes_are_an_error(store):
    with (store / "layers/ground/c/0/0").open("r+b") as file:
        file.seek(40)
        file.write(b"\x55" * 8)
    with pytest.raises(tl.TileloomError, match="c/0/0: it is damaged; delete it and bake again"):
        tl.load(store).read(-2000, -1900, 8, 8)


def test_edits_are_baked_and_can_still_be_undone(tmp_path):
    world, window = tl.load("valley", seed=1), (0, 0, 20, 20)
    before = world.read(*window).digest()
    world.fill(3, 3, 9, 9, "water")
    world.data["password"] = "the player's own"
    tl.bake(world, *window, tmp_path / "w.zarr")
    assert_array_equal(
        zarr.open_array(tmp_path / "w.zarr/layers/ground")[:], world.read(*window).layers["ground"]
    )
    loaded = tl.load(tmp_path / "w.zarr")
    assert (loaded.read(*window).digest(), loaded.data) == (world.read(*window).digest(), {})
    loaded.restore(*window)
    assert loaded.read(*window).digest() == before


def test_a_layer_of_any_name_and_number_type_stays_in_the_store(tmp_path):
    class Heights(tl.Stage):
        writes = {"../../höhe": np.float32}  # noqa: RUF012

        def apply(self, area):
            area["../../höhe"] = area.random()

    world = tl.World([Heights()], seed=1)
    tl.bake(world, 0, 0, 300, 9, tmp_path / "w.zarr")
    assert [path.name for path in tmp_path.iterdir()] == ["w.zarr"]
    loaded = tl.load(tmp_path / "w.zarr", types=[Heights])
    assert loaded.read(0, 0, 300, 9).digest() == world.read(0, 0, 300, 9).digest()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("valley --seed 2 --window 0,0,9,9", "another world, whose seed is '1'"),
        ("terrain --seed 1 --window 0,0,9,9", "another world, whose recipe or edits differ"),
        ("valley --seed 1 --window 0,0,9,8", "it holds window 0,0,9,9, not 0,0,9,8"),
        ("valley --seed 1", "needs --window"),
        ("valley --seed 1 --window 0,0,9,9 -o mine", "mine: it is not a baked store"),
        ("valley --seed 1 --window 0,0,9,9 -o mine/notes.txt", "it is not a baked store"),
        ("valley --seed 1 --window 0,0,9,9 -o no/such.zarr", "cannot write it"),
        ("valley --seed 1 --window 0,0,9999999999,9999999999", "bake it as several stores"),
        ("island --seed 1 --window -1,0,9,9", "sticks out of the map"),
        ("valley --seed 1 --window 0,0,9,9 --scheduler nonsense://", "no Dask scheduler answers"),
    ],
)
def test_a_refused_bake_changes_nothing(tileloom, arguments, message):
    assert tileloom("bake", "valley", "--seed", 1, "--window", "0,0,9,9")[0] == 0
    Path("mine").mkdir()
    Path("mine/notes.txt").write_text("precious")
    before = {path: path.is_file() and path.read_bytes() for path in Path().rglob("*")}
    status, _, err = tileloom("bake", *arguments.split())
    assert (status, err.count("\n")) == (2, 1)
    assert message in err
    assert {path: path.is_file() and path.read_bytes() for path in Path().rglob("*")} == before


def test_a_bake_with_no_seed_resumes_with_the_stores(tileloom):
    first, second = (tileloom("bake", "valley", "--window", "0,0,9,9")[1] for _ in range(2))
    assert second == first.replace("1 shards baked, 0 kept", "0 shards baked, 1 kept") != first


def test_a_newer_store_is_refused(store):
    metadata = json.loads((store / "zarr.json").read_text())
    metadata["attributes"]["tileloom"]["format"] = 2
    (store / "zarr.json").write_text(json.dumps(metadata))
    with pytest.raises(tl.TileloomError, match="format 2 and this release reads 1"):
        tl.load(store)


def test_a_missing_extra_says_how_to_get_it(tileloom, monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    _, _, err = tileloom("bake", "valley", "--window", "0,0,9,9", "--scheduler", "127.0.0.1:1")
    assert 'pip install ".[bake]"' in err


def test_lazy_arrays_equal_a_read_and_ignore_later_edits():
    world, window = tl.load("mushrooms", seed=1), (10**12, -50, 150, 70)
    patch, lazy = world.read(*window), world.to_dask(*window, block=64)
    world.fill(*window, "water")
    (computed,) = dask.compute(lazy)
    np.testing.assert_equal(computed, patch.layers | {"walkable": patch.walkable})


def test_lazy_arrays_read_only_the_blocks_asked_for():
    world = tl.load("terrain", seed=1)
    ground = world.to_dask(0, 0, 200_000, 200_000)["ground"]
    assert_array_equal(
        ground[150_000:150_009, -5:], world.read(199_995, 150_000, 5, 9).layers["ground"]
    )


@contextmanager
def running(*command, **options):
    quiet = dict.fromkeys(["stdout", "stderr"], subprocess.DEVNULL)
    with subprocess.Popen(
        [sys.executable, "-m", *map(str, command)], **quiet, **options
    ) as process:
        try:
            yield process
        finally:
            process.kill()


def wait_for(path):
    deadline = time.monotonic() + 180
    while not path.exists():
        assert time.monotonic() < deadline
        time.sleep(0.002)


def test_a_killed_bake_resumes_to_the_same_arrays(tmp_path):
    world, path = tl.load("terrain", seed=1, threads=1), tmp_path / "killed.zarr"
    with running("tileloom", "bake", "terrain", "--seed", 1, "--window", STRIP, "-o", path):
        wait_for(path / "written/c/0/1")
    written, kept = tl.bake(world, *STRIP, path)
    assert min(written, kept) > 0
    tl.bake(world, *STRIP, tmp_path / "whole.zarr")
    assert arrays_of(path) == arrays_of(tmp_path / "whole.zarr")


def test_a_cluster_bakes_the_same_arrays_though_a_worker_dies(tmp_path, monkeypatch):
    # The workers can find the plate only in what is sent to them.
    plate = shutil.copy(tl.load_plate("rocks").sources[0], tmp_path / "mine.svg")
    world = tl.World([tl.Terrain(), tl.Scatter(plate=plate, density=0.01)], seed=1, threads=1)
    window, contact = STRIP._replace(h=64), tmp_path / "scheduler.json"
    tl.bake(world, *window, tmp_path / "local.zarr")
    Path(plate).unlink()

    with ExitStack() as stack:
        common = (
            "--host",
            "127.0.0.1",
            "--no-dashboard",
            "--dashboard-address",
            "127.0.0.1:0",
            "--scheduler-file",
            contact,
        )
        stack.enter_context(running("dask", "scheduler", "--port", 0, *common))
        worker = (
            "dask",
            "worker",
            "--no-nanny",
            "--nthreads",
            1,
            "--local-directory",
            tmp_path,
            *common,
        )
        victim, _ = (stack.enter_context(running(*worker)) for _ in range(2))
        wait_for(contact)
        time.sleep(0.1)
        address = json.loads(contact.read_text())["address"]
        with distributed.Client(address, set_as_default=False) as client:
            client.wait_for_workers(2, timeout=180)
        finished = []

        def kill_midway(tiles):
            finished.append(tiles)
            if len(finished) == 15:
                victim.kill()

        monkeypatch.setattr(workers, "ThreadPoolExecutor", None)
        tl.bake(world, *window, tmp_path / "far.zarr", scheduler=address, progress=kill_midway)
        assert victim.wait() == -signal.SIGKILL
    assert arrays_of(tmp_path / "far.zarr") == arrays_of(tmp_path / "local.zarr")
