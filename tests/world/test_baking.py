import importlib
import itertools
import json
import os
import shutil
import signal
import subprocess
import sys
import threading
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
from tileloom.engine import pipeline
from tileloom.engine.evaluator import Evaluator
from tileloom.storage.baked.grids import encode_shard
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


def test_a_store_keeps_its_kinds_when_a_later_release_moves_their_bytes(tmp_path, monkeypatch):
    def names(world):
        return [world.kinds[value].name for value in world.read(0, 0, 64, 64).layers["ground"].flat]

    world = tl.World([tl.Terrain()], seed=1)
    tl.bake(world, 0, 0, 64, 64, tmp_path / "old.zarr")
    monkeypatch.setattr(pipeline, "DEFAULT_KINDS", ("land", "ice", "water", "sand", "mountain"))
    assert names(tl.load(tmp_path / "old.zarr")) == names(world)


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


def alter(path, change):
    """Change a JSON file of a store, but not its size, which would mark its shard as unfinished."""
    text = path.read_text()
    change(metadata := json.loads(text))
    path.write_text(json.dumps(metadata).ljust(len(text)))


@pytest.mark.parametrize(
    "change",
    [
        lambda table: table.update(shape=[2**40, 8]),
        lambda table: table["attributes"]["bands"].reverse(),
        lambda table: table.update(attributes=[]),
    ],
)
def test_an_altered_table_is_an_error(store, change):
    alter(store / "props/0.0/zarr.json", change)
    with pytest.raises(tl.TileloomError, match=r"0\.0: it is damaged"):
        tl.load(store).read(-2000, -1900, 8, 8)


def test_ground_that_is_no_kind_is_an_error(tmp_path):
    tl.bake(
        tl.World([tl.Replace(kind="ice", on=["land"])], seed=1),
        0,
        0,
        9,
        9,
        path := tmp_path / "w.zarr",
    )
    (path / "layers/ground/c/0/0").write_bytes(encode_shard(np.full((9, 9), 77, np.uint8), 255))
    with pytest.raises(tl.TileloomError, match="it is damaged"):
        tl.load(path).read(0, 0, 9, 9)


def test_a_store_with_a_moved_window_or_another_save_is_refused(overworld, baked, store):
    alter(
        store / "zarr.json",
        lambda root: root["attributes"]["tileloom"].update(window=[0, 0, *WINDOW[2:]]),
    )
    with pytest.raises(tl.TileloomError, match="its world or window is lost or changed"):
        tl.load(store)
    shutil.copy(baked / "zarr.json", store)
    tl.load("terrain", seed=1).save(store / "save/c/0", overwrite=True)
    for attempt in tl.load, lambda path: tl.bake(overworld, *WINDOW, path):
        with pytest.raises(tl.TileloomError, match="its world or window is lost or changed"):
            attempt(store)


def test_no_link_leads_a_read_or_a_bake_out_of_the_store(overworld, store, tmp_path):
    shard = store / "layers/ground/c/1/1"
    shard.symlink_to(outside := shard.rename(tmp_path / "outside"))
    with pytest.raises(tl.TileloomError, match="c/1/1: it"):
        tl.load(store).read(299, 189, 1, 1)
    outside.write_text("precious")
    with pytest.raises(tl.TileloomError, match="it leads out of the store"):
        tl.bake(overworld, *WINDOW, store)
    assert outside.read_text() == "precious"


def test_a_store_resumes_from_its_own_world(store):
    assert tl.bake(tl.load(store), *WINDOW, store) == (0, 4)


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


@pytest.fixture
def cluster(tmp_path):
    """A scheduler's address, and its process followed by those of two workers."""
    contact = tmp_path / "scheduler.json"
    local = "--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"
    worker = "worker", "--no-nanny", "--nthreads", 1, "--local-directory", tmp_path
    with ExitStack() as stack:
        processes = [
            stack.enter_context(running("dask", *role, *local, "--scheduler-file", contact))
            for role in (("scheduler", "--port", 0), worker, worker)
        ]
        wait_for(contact)
        time.sleep(0.1)
        address = json.loads(contact.read_text())["address"]
        with distributed.Client(address, set_as_default=False) as client:
            client.wait_for_workers(2, timeout=180)
        yield address, processes


def killing(victims, after):
    """A `progress` that kills processes once so many shards are finished."""
    shards = itertools.count(1)
    return lambda tiles: next(shards) == after and [victim.kill() for victim in victims]


def local_stage(keepsake=None):
    class Stripes(tl.Stage):
        def apply(self, area):
            area["ground"] = np.where(area.coordinates()[0] % 7, area["ground"], bool(keepsake))

    return Stripes()


def test_a_stage_that_cannot_travel_is_refused(tmp_path):
    world = tl.World([local_stage(threading.Lock())], seed=1)
    with pytest.raises(tl.TileloomError, match="cannot be sent to workers"):
        tl.bake(world, 0, 0, 9, 9, tmp_path / "w.zarr", scheduler="nonsense://")


def test_a_cluster_bakes_the_same_arrays_though_a_worker_dies(cluster, tmp_path, monkeypatch):
    # The workers can find the plate and the stage only in what is sent to them.
    plate = shutil.copy(tl.load_plate("rocks").sources[0], tmp_path / "mine.svg")
    stages = [tl.Terrain(), local_stage(), tl.Scatter(plate=plate, density=0.01)]
    world, window = tl.World(stages, seed=1, threads=1), STRIP._replace(h=64)
    tl.bake(world, *window, tmp_path / "local.zarr")
    Path(plate).unlink()

    address, (_, victim, other) = cluster
    monkeypatch.setattr(workers, "ThreadPoolExecutor", None)
    tl.bake(
        world, *window, tmp_path / "far.zarr", scheduler=address, progress=killing([victim], 15)
    )
    assert victim.wait() == -signal.SIGKILL
    assert arrays_of(tmp_path / "far.zarr") == arrays_of(tmp_path / "local.zarr")

    (tmp_path / "unshared.py").write_text("import tileloom\nclass Mine(tileloom.Terrain): pass")
    monkeypatch.syspath_prepend(tmp_path)
    unshared = tl.World([importlib.import_module("unshared").Mine()], seed=1)
    with pytest.raises(tl.TileloomError, match="a worker lacks some of the recipe's code"):
        tl.bake(unshared, 0, 0, 9, 9, tmp_path / "a", scheduler=address)
    monkeypatch.setattr(workers, "_WORKER_SECONDS", 1)
    with pytest.raises(tl.TileloomError, match="has no workers"):
        tl.bake(world, *window, tmp_path / "b", scheduler=address, progress=killing([other], 2))


def test_a_bake_whose_scheduler_dies_says_so_and_resumes(cluster, tmp_path, monkeypatch):
    (address, processes), path = cluster, tmp_path / "w.zarr"
    world, window = tl.load("terrain", seed=1), STRIP._replace(h=8)
    monkeypatch.setattr(workers, "_CONNECT_SECONDS", 2)
    with pytest.raises(tl.TileloomError, match="is lost; bake again to resume"):
        tl.bake(world, *window, path, scheduler=address, progress=killing(processes[:1], 3))
    assert min(tl.bake(world, *window, path)) >= 3
    assert tl.load(path).read(*window).digest() == world.read(*window).digest()
