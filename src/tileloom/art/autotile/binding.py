"""Which terrain of a set draws each kind of a world."""

from collections.abc import Collection, Mapping
from typing import NamedTuple

from tileloom.art.autotile.coverage import Coverage
from tileloom.art.autotile.sources import folded
from tileloom.art.wang import NOTHING, WangSet
from tileloom.core.errors import TileloomError, quote
from tileloom.engine.kinds import Kinds

PAINTED, THE_REST = "painted", "*"


class Binding(NamedTuple):
    """The terrain of each kind and surface that the set draws. The built-in art has the others."""

    ground: dict[str, int]
    surfaces: dict[str, int]


def bind(
    wang_set: WangSet,
    kinds: Kinds,
    surfaces: Kinds,
    stated: Mapping[str, str],
    required: Collection[str],
) -> Binding:
    """Match as `stated`, then by name, then by `*`. No `required` kind may be left over."""
    names = [terrain.name for terrain in wang_set.terrains]
    numbers = {PAINTED: NOTHING, "outside": NOTHING}
    numbers |= {folded(name): names.index(name) + 1 for name in reversed(names)}
    on_top = [kind.name for kind in surfaces][1:]
    known = {folded(name) for name in (THE_REST, *(kind.name for kind in kinds), *on_top)}
    both_sides = (
        f"the world has {', '.join(kind.name for kind in kinds)} "
        f"(and surfaces {', '.join(on_top)}); the set has {', '.join(names)}"
    )
    chosen = {}
    for kind, terrain in stated.items():
        if folded(kind) not in known:
            raise TileloomError(f"map: unknown kind {quote(kind)}: {both_sides}")
        if folded(terrain) not in numbers:
            raise TileloomError(f"map: unknown terrain {quote(terrain)}: {both_sides}")
        chosen[folded(kind)] = numbers[folded(terrain)]

    def terrain_of(name: str) -> int | None:
        return chosen.get(folded(name), numbers.get(folded(name)))

    ground = {}
    for name in (kind.name for kind in kinds):
        own = terrain_of(name)
        ground[name] = chosen.get(THE_REST) if own is None else own
    if left := [name for name, terrain in ground.items() if terrain is None and name in required]:
        raise TileloomError(
            f"no terrain matches {', '.join(left)}: {both_sides}. Map each, as in "
            f"--map {left[0]}={names[0]}, or all the rest, with '*={names[0]}' or '*={PAINTED}'"
        )
    binding = Binding(
        {name: terrain for name, terrain in ground.items() if terrain},
        {name: terrain for name in on_top if (terrain := terrain_of(name))},
    )
    if not (binding.ground or binding.surfaces):
        raise TileloomError(f"it would draw nothing; map a kind to a terrain: {both_sides}")
    return binding


def tree_for(coverage: Coverage, binding: Binding, kinds: Kinds) -> dict[int, int]:
    """The tree of the terrains in use. Walkable ones come last, so they give way and walls stay."""
    by_walkable = sorted(kinds, key=lambda kind: kind.walkable)
    ground = [binding.ground.get(kind.name, NOTHING) for kind in by_walkable]
    wanted = list(dict.fromkeys([*binding.surfaces.values(), *ground]))
    if not coverage.children[NOTHING] and NOTHING in wanted:
        wanted.remove(NOTHING)  # The set has no clear edges, so painted ground goes on top.
    return coverage.tree(wanted)
