"""Play by scripted keys on SDL's dummy driver. A script is a generator that yields once a frame."""

import math
import re
from pathlib import Path

import numpy as np
import pygame
import pytest

import tileloom as tl
from support import drawn
from tileloom.apps.play import loop
from tileloom.apps.play.saving import game_of
from tileloom.apps.play.walking import fits, walk

KEYS = {(-1, 0): pygame.K_LEFT, (1, 0): pygame.K_RIGHT, (0, -1): pygame.K_UP, (0, 1): pygame.K_DOWN}


@pytest.fixture
def play(tileloom, monkeypatch):
    """Run the command with a script for a player, who presses Esc when it ends."""
    monkeypatch.setenv("SDL_VIDEODRIVER", "dummy")
    frame, set_mode = loop.Session.frame, pygame.display.set_mode
    monkeypatch.setattr(pygame.display, "set_mode", lambda *_: set_mode((480, 320)))

    def run(*arguments, script=lambda session: iter(())):
        players = []

        def scripted(session, _):
            if not players:
                players.append(script(session))
            elif next(players[0], "done") == "done":
                key(pygame.K_ESCAPE)
            return frame(session, 1 / 20)

        with monkeypatch.context() as patch:
            patch.setattr(loop.Session, "frame", scripted)
            patch.setattr(pygame, "Clock", Unpaced)
            return tileloom("play", *arguments)

    return run


class Unpaced:
    def tick(self, _):
        return 0


def key(code, event=pygame.KEYDOWN):
    pygame.event.post(pygame.event.Event(event, key=code))


def tap(code):
    key(code)
    yield
    key(code, pygame.KEYUP)
    yield


def tile(game):
    return math.floor(game.hero.x), math.floor(game.hero.y)


def go(game, goal):
    """Walk to a tile with the arrow keys."""
    for _ in range(4000):
        if tile(game) == goal:
            return
        for step in game.view.world.path(tile(game), goal)[1:]:
            x, y = tile(game)
            way = step[0] - x, step[1] - y
            if way not in KEYS:
                break
            key(KEYS[way])
            for _ in range(20):
                yield
                if tile(game) != (x, y):
                    break
            key(KEYS[way], pygame.KEYUP)
    raise AssertionError(f"stuck at {tile(game)} on the way to {goal}")


def use(game, label):
    assert game.action().label == label
    yield from tap(pygame.K_SPACE)


def face_nearest(game, name):
    """Walk up to the nearest tile of a kind that can be reached, and turn to it."""
    world, (x, y) = game.top, tile(game)
    patch = world.read(x - 50, y - 50, 101, 101)
    layer, kinds = ("surface", world.surfaces) if name == "wood" else ("ground", world.kinds)
    wanted = (patch.layers[layer] == kinds.value(name)) & ~patch.walkable
    steps = tl.flood_dist(~patch.walkable, (50, 50))
    row, col = min(
        np.argwhere(wanted[:-1] & (steps[1:] >= 0)), key=lambda at: steps[at[0] + 1, at[1]]
    )
    target = int(x - 50 + col), int(y - 50 + row)
    yield from go(game, (target[0], target[1] + 1))
    yield from tap(pygame.K_UP)
    return target


def stairs(game, kind):
    return game.view.world.find(kind)[1:3]


def hero_in(path):
    return tl.load(path).data["tileloom play"]


def test_chop_bridge_delve_quit_and_resume(play):
    seen = {}

    def first_day(session):
        game = session.game
        seen["tree"] = yield from face_nearest(game, "wood")
        before = pygame.surfarray.array3d(session.screen)[180:300, 60:160]
        yield from use(game, "Chop")
        assert (pygame.surfarray.array3d(session.screen)[180:300, 60:160] != before).mean() > 0.02
        seen["bridge"] = yield from face_nearest(game, "water")
        yield from use(game, "Lay a bridge")
        yield from go(game, seen["bridge"])
        while (goal := game.goal()) is None:
            yield
        seen["entrance"] = goal.x, goal.y
        yield from go(game, seen["entrance"])
        yield from use(game, "Enter the dungeon")
        yield from go(game, stairs(game, "stairs_down"))
        yield from use(game, "Go down")
        yield from tap(pygame.K_LEFT)
        seen["hero"] = game.hero.model_dump()

    assert play("--seed", 8, script=first_day)[::2] == (0, "")
    saved = tl.load("overworld-8.tileloom")
    assert hero_in("overworld-8.tileloom") == seen["hero"] | {"entrance": list(seen["entrance"])}
    assert (seen["hero"]["logs"], seen["hero"]["depth"]) == (12, 2)
    assert tl.explain(saved, *seen["bridge"]).summary == "bridge on water, walkable"
    trees = [len(w.props_in(*seen["tree"], 1, 1)) for w in (tl.load("overworld", 8), saved)]
    assert trees[0] - 1 == trees[1]

    def second_day(session):
        game = session.game
        assert game.hero.model_dump() == seen["hero"]
        for _ in range(2):
            yield from go(game, stairs(game, "stairs_up"))
            yield from use(game, "Go up")
        assert game.view.world is game.top
        seen["out at"] = tile(game)

    status, out, _ = play("--seed", 8, script=second_day)
    assert (status, seen["out at"]) == (0, seen["entrance"])
    assert out.startswith("resuming overworld-8.tileloom")


def stroll(session):
    for code in (*KEYS.values(), pygame.K_MINUS, pygame.K_RIGHT, pygame.K_SPACE):
        yield from tap(code)


@pytest.mark.parametrize("preset", sorted(set(tl.presets()) - {"overworld"}))
def test_every_preset_can_be_played(play, preset):
    assert play(preset, "--seed", 1, script=stroll)[::2] == (0, "")
    world, hero = tl.load(f"{preset}-1.tileloom"), hero_in(f"{preset}-1.tileloom")
    assert (hero["x"] % 1, hero["y"] % 1) != (0.5, 0.5)
    assert "bridge" in world.surfaces
    fresh = tl.load(preset, seed=2)
    assert game_of(fresh, Path(f"{preset}-1.tileloom"), any_seed=True).data == world.data


def test_a_dungeon_recipe_has_working_stairs(play):
    def descend(session):
        yield from go(session.game, stairs(session.game, "stairs_down"))
        yield from use(session.game, "Go down")
        assert tile(session.game) == stairs(session.game, "stairs_up")

    play("dungeon", "--seed", 1, script=descend)
    assert hero_in("dungeon-1.tileloom")["depth"] == 1


def test_painted_woods_can_be_chopped_and_any_water_bridged(play):
    def work(session):
        x, y = tile(session.game)
        session.game.top.set(x, y + 1, "water")
        yield from use(session.game, "Lay a bridge")
        session.game.top.set(x, y + 1, "land", surface="wood")
        yield from use(session.game, "Chop")
        assert session.game.view.walkable(x, y + 1)

    play("terrain", "--seed", 1, script=work)
    assert hero_in("terrain-1.tileloom")["logs"] == 12


def test_the_same_command_resumes_the_same_game(play):
    seeds = [re.findall(r"(\w+) terrain.tileloom, seed (\d+)", play("terrain")[1]) for _ in "12"]
    assert [word for ((word, _),) in seeds] == ["starting", "resuming"]
    assert seeds[0][0][1] == seeds[1][0][1]
    assert play("terrain.tileloom")[1].startswith("resuming terrain.tileloom")


def test_other_files_are_left_alone(play):
    tl.load("islands", seed=1).save("terrain.tileloom")
    Path("terrain-2.tileloom").write_text("my notes")
    before = {path: path.read_bytes() for path in Path().iterdir()}
    assert "starting terrain-3.tileloom" in play("terrain")[1]
    assert "resuming terrain-3.tileloom" in play("terrain")[1]
    for recipe in "terrain", "terrain-3.tileloom":
        for path in before:
            status, _, error = play(recipe, "--save", path)
            assert (status, error.count("\n")) == (2, 1)
    assert play("terrain", "--seed", "x", "--save", "terrain-3.tileloom")[0] == 2
    assert {path: path.read_bytes() for path in before} == before


def test_a_rival_copy_costs_neither_game_its_progress(play):
    def meanwhile(session):
        rival = tl.load(session.path)
        rival.data["rival"] = 1
        rival.save(session.path)
        session.game.hero.logs = 77
        yield

    assert play("terrain", script=meanwhile)[1].endswith("saved terrain-2.tileloom\n")
    assert tl.load("terrain.tileloom").data["rival"] == 1
    assert hero_in("terrain-2.tileloom")["logs"] == 77


def test_a_failed_save_keeps_the_game_open(play, monkeypatch):
    def refuse(*_):
        raise tl.TileloomError("the disk is full")

    def persist(session):
        session.game.hero.logs = 77
        with monkeypatch.context() as patch:
            patch.setattr(tl.World, "save", refuse)
            yield from tap(pygame.K_ESCAPE)
        session.game.hero.logs = 78

    assert play("terrain", script=persist)[0] == 0
    assert hero_in("terrain.tileloom")["logs"] == 78


def test_ctrl_c_saves(play):
    def interrupt(session):
        session.game.hero.logs = 77
        yield
        raise KeyboardInterrupt

    assert play("terrain", script=interrupt)[0] == 0
    assert hero_in("terrain.tileloom")["logs"] == 77


def test_a_world_with_nowhere_to_stand_is_refused(play):
    sea = tl.World([tl.Terrain()], seed=1, bounds=(0, 0, 8, 8))
    sea.fill(0, 0, 8, 8, "water")
    sea.save("sea.tileloom")
    status, _, error = play("sea.tileloom")
    assert (status, error.count("\n")) == (2, 1)
    assert not tl.load("sea.tileloom").data


ROOM = drawn("#######", "#.....#", "###.###", "#.....#", "#######")


def in_room(x, y):
    return not ROOM[math.floor(y), math.floor(x)]


@pytest.mark.parametrize("x", [2.6, 3.0, 3.5, 4.3])
def test_a_near_miss_goes_through_the_door(x):
    assert walk(in_room, x, 1.5, 0, 1, 4)[1] > 3.7


def test_a_wall_stops_a_straight_walk_and_turns_a_slanting_one():
    assert walk(in_room, 1.5, 1.5, 0, 1, 50) == pytest.approx((1.5, 1.8), abs=0.04)
    assert walk(in_room, 1.5, 1.5, 1, -1, 50) == pytest.approx((5.7, 1.2), abs=0.04)


def test_no_walk_ends_in_a_wall():
    rng, x, y = np.random.default_rng(1), 1.5, 1.5
    for dx, dy in rng.integers(-1, 2, (500, 2)).tolist():
        x, y = walk(in_room, x, y, dx, dy, rng.uniform(0, 2))
        assert fits(in_room, x, y)
