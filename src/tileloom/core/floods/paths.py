"""The cheapest way, where tiles differ in cost."""

from typing import Unpack

import numpy as np
from numpy.typing import ArrayLike

from tileloom.core.arrays import Ints
from tileloom.core.errors import TileloomError
from tileloom.core.floods.moves import (
    Moves,
    Point,
    Rules,
    Sources,
    Walls,
    allowed_moves,
    checked_goal,
    matching_grid,
)
from tileloom.core.floods.search import Costs, search


def find_path(
    solid: Walls,
    source: Sources,
    goal: Point,
    *,
    costs: ArrayLike | None = None,
    diagonal: bool = False,
    **rules: Unpack[Rules],
) -> Ints:
    """The cheapest path as rows of `(x, y)`, both ends included; no rows if there is none.

    A step costs what `costs` holds for the tile it enters. A `diagonal` one costs √2 times
    that, and cuts no corner. Of several sources, the path starts at the cheapest.

    >>> swamp = [[1, 9, 1],
    ...          [1, 1, 1]]
    >>> find_path(np.zeros((2, 3)), (0, 0), (2, 0), costs=swamp).tolist()
    [[0, 0], [0, 1], [1, 1], [2, 1], [2, 0]]
    """
    goal = checked_goal(goal)
    moves = allowed_moves(solid, source, goal, rules, stop_at_goal=costs is None and not diagonal)
    moves, prices, least = _priced(moves, costs)
    steps = (
        None if moves.is_hopeless else search(moves, prices, least, diagonal=diagonal).steps_back()
    )
    if steps is None:
        return np.empty((0, 2), np.int64)
    path: Ints = np.vstack([goal, steps]).cumsum(axis=0)[::-1].copy()
    return path


def flood_cost(
    solid: Walls,
    source: Sources,
    *,
    costs: ArrayLike | None = None,
    diagonal: bool = False,
    **rules: Unpack[Rules],
) -> Costs:
    """What `find_path`'s way to each tile would cost; -1 where there is none.

    >>> flood_cost([[0, 0, 0, 1]], (0, 0), costs=[[1, 2.5, 1, 1]])
    array([[ 0. ,  2.5,  3.5, -1. ]])
    """
    moves, prices, least = _priced(allowed_moves(solid, source, None, rules), costs)
    return search(moves, prices, least, diagonal=diagonal).totals(moves.entries.shape)[1:-1]


def _priced(moves: Moves, costs: ArrayLike | None) -> tuple[Moves, Costs, float]:
    """Check the costs, and give the least of them too.

    Infinite ones are walled off, so that no path starts on one or cuts its corner.
    """
    if costs is None:
        return moves, np.empty((0, 0)), 1.0
    entries, starts, _ = moves
    prices = np.empty(entries.shape)
    prices[1:-1] = matching_grid("costs", costs, entries[1:-1])
    starts = starts[prices.take(starts) != np.inf]
    prices = np.where(entries, prices, np.inf)
    least = float(prices.min(initial=np.inf))
    if not least > 0:
        raise TileloomError(f"costs must be above 0 on open tiles, got {least:g}; inf is a wall")
    entries *= prices < np.inf
    return moves._replace(starts=starts), prices, least if least < np.inf else 1.0
