"""The sweeps leave out no function, stage, command, route or preset. Nothing is timed here."""

import ast
import importlib
import inspect
import re
from pathlib import Path

import pytest
import typer

import tileloom as tl
from tileloom.apps import cli
from tileloom.apps.web import routes, viewer
from tileloom.recipe.parts import part_types

BENCHMARKS = Path(__file__).parents[1] / "benchmarks"


@pytest.fixture
def named(monkeypatch):
    """Each match of a pattern in the names of a sweep's rows."""
    monkeypatch.syspath_prepend(BENCHMARKS)

    def find(part, pattern):
        cases = importlib.import_module(f"sweeps.{part}").cases()
        return {match.groups() for case in cases if (match := re.match(pattern, case.work))}

    return find


def test_every_public_function_method_of_world_stage_and_field_is_timed():
    trees = (ast.parse(path.read_text("utf-8")) for path in BENCHMARKS.glob("sweeps/*.py"))
    nodes = (node for tree in trees for node in ast.walk(tree))
    used = {node.attr for node in nodes if isinstance(node, ast.Attribute)}
    functions = [*inspect.getmembers(tl, inspect.isfunction), *vars(tl.World).items()]
    names = {name for name, value in functions if inspect.isfunction(value) and name[0] != "_"}
    parts = part_types(tl.Stage) | part_types(tl.Field)
    assert sorted((names | {part.__name__ for part in parts.values()}) - used) == []


def test_every_command_is_timed_and_four_of_them_on_every_preset(named):
    rows = named("commands", r"`tileloom (\w+) ?(\w*)")
    assert {command for command, _ in rows} == set(typer.main.get_command(cli.app).commands)
    for command in "render", "export", "stats", "bake":
        assert {(command, preset) for preset in tl.presets()} <= rows


def test_every_route_is_timed_and_those_for_games_on_every_preset(named):
    rows = named("routes", r"(?:`(\w+)`: )?`(/[^`]*)`")
    for_games = {route.path for route in routes.router.routes}
    assert for_games | {route.path for route in viewer.router.routes} <= {path for _, path in rows}
    for path in for_games - {"/cell", "/cells/{id}"}:  # Not every preset has cells.
        assert {(preset, path) for preset in tl.presets()} <= rows
