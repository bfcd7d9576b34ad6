"""Which terrain of a set draws each kind of a world."""

import re
import shlex
from collections.abc import Collection, Iterable, Mapping
from typing import NamedTuple

from tileloom.art.autotile.coverage import Coverage
from tileloom.art.wang import NOTHING
from tileloom.core.errors import TileloomError, printable, quote
from tileloom.core.files import folded
from tileloom.engine.kinds import Kinds

PAINTED, THE_REST = "painted", "*"


class Binding(NamedTuple):
    """The terrain of each kind and surface that the set draws. The built-in art has the others."""

    ground: dict[str, int]
    surfaces: dict[str, int]


def name_key(name: str) -> str:
    """What two names must share to match.

    >>> name_key("Deep Water") == name_key("deep_water")
    True
    """
    return re.sub(r"[\s_-]+", "_", folded(name).strip())


def bind(
    coverage: Coverage,
    kinds: Kinds,
    surfaces: Kinds,
    stated: Mapping[str, str],
    required: Collection[str],
) -> Binding:
    """Match as `stated`, then by name, then by `*`. No `required` kind may be left over."""
    terrains = [terrain.name for terrain in coverage.set.terrains]
    numbers = {PAINTED: NOTHING, "outside": NOTHING}
    numbers |= {name_key(name): terrains.index(name) + 1 for name in reversed(terrains)}
    below, on_top = [kind.name for kind in kinds], [kind.name for kind in surfaces][1:]
    known = {name_key(name) for name in (THE_REST, *below, *on_top)}
    its_side = f"the set has {printable(', '.join(terrains))}"
    both_sides = f"the world has {', '.join(below)} and surfaces {', '.join(on_top)}; {its_side}"
    chosen = {}
    for kind, terrain in stated.items():
        if name_key(kind) not in known:
            raise TileloomError(f"map: unknown kind {quote(kind)}: {both_sides}")
        if name_key(terrain) not in numbers:
            raise TileloomError(f"map: unknown terrain {quote(terrain)}: {both_sides}")
        chosen[name_key(kind)] = numbers[name_key(terrain)]

    def matched(names: Iterable[str]) -> dict[str, int]:
        by_key = numbers | chosen
        return {name: by_key[name_key(name)] for name in names if name_key(name) in by_key}

    ground = matched(below)
    if THE_REST in chosen:
        ground |= _the_rest(kinds, ground, chosen[THE_REST], required)
    if left := [name for name in below if name not in ground and name in required]:
        raise TileloomError(
            f"no terrain is named like the kinds {', '.join(left)}; {its_side}. "
            "Map each kind to one of those or to the built-in art, as in "
            f"--map {shlex.quote(_example(left, kinds, terrains[coverage.commonest - 1]))}"
        )
    binding = Binding(
        {name: terrain for name, terrain in ground.items() if terrain},
        {name: terrain for name, terrain in matched(on_top).items() if terrain},
    )
    if not (binding.ground or binding.surfaces):
        raise TileloomError(f"it would draw nothing; map a kind to a terrain: {both_sides}")
    return binding


def _the_rest(
    kinds: Kinds, taken: Mapping[str, int], terrain: int, required: Collection[str]
) -> dict[str, int]:
    """`*` never makes water or a wall look like open ground, or the reverse: those stay painted."""
    rest = [kind for kind in kinds if kind.name not in taken]
    sharing = [kind for kind in kinds if taken.get(kind.name) == terrain]
    deciding = sharing or [kind for kind in rest if kind.name in required] or rest
    is_open = any(kind.walkable for kind in deciding)
    return {kind.name: terrain if kind.walkable == is_open else NOTHING for kind in rest}


def _example(left: list[str], kinds: Kinds, terrain: str) -> str:
    """A mapping that works as it stands."""
    is_open = any(kinds[kinds.value(name)].walkable for name in left)
    return f"{THE_REST}={printable(' '.join(terrain.split())) if is_open else PAINTED}"


def tree_for(coverage: Coverage, binding: Binding, kinds: Kinds) -> dict[int, int]:
    """The tree of the terrains in use. Low, walkable ones come last, so walls and paths stay."""
    firmest_first = sorted(kinds, key=lambda kind: (kind.walkable, -kind.order))
    ground = [binding.ground.get(kind.name, NOTHING) for kind in firmest_first]
    wanted = list(dict.fromkeys([*binding.surfaces.values(), *ground]))
    if not coverage.children[NOTHING] and NOTHING in wanted:
        wanted.remove(NOTHING)  # The set has no clear edges, so painted ground goes on top.
        if coverage.set.type == "edge":  # With nothing to end at, a path would be all crossroads.
            around = [t for t, inner in coverage.children.items() if wanted[0] in inner]
            wanted += [] if len(wanted) > 1 else around[:1]
    return coverage.tree(wanted)
