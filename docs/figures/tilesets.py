from itertools import product

import tileloom as tl
from figures._layout import side_by_side

GROUND = """
    ~~~~~~~~~~~~~~~~~~~~~~~~
    ~~~~~~~~~~~~~~~~~~~~~~~~
    ~~~~~~,,,,,,~~~~~~~~~~~~
    ~~~~,,,,,,,,,,,~~~,,,~~~
    ~~~,,,,,,,,,,,,,,,,,,,~~
    ~~~,,,,#####,,,,,,,,,,~~
    ~~,,,,#######,,,,,,,,,~~
    ~~,,,,########,,,,,,,~~~
    ~~,,,,,######,,,,,,,,~~~
    ~~~,,,,,###,,,,,,,,,~~~~
    ~~~,,,,,,,,,,,,,,,,~~~~~
    ~~~~,,,,,,,,,,,,,,,~~~~~
    ~~~~~~,,,,,~~~,,,,~~~~~~
    ~~~~~~~~~~~~~~~~~~~~~~~~
    ~~~~~~~~~~~~~~~~~~~~~~~~
"""


def pictures():
    island = tl.Map(text=GROUND, legend={"~": "water", ",": "grass", "#": "rock"})
    names = "sand", "water", "rock", "grass"
    pairs = (p for other in (1, 2, 3) for p in product((0, other), repeat=4))
    patterns = [(a, b, c, d) for a, b, c, d in pairs if not a == d != b == c]
    repair = tl.Repair(
        drawable=tl.DrawablePatterns(type="corner", patterns=patterns, parents=[0, 0, 0, 0]),
        ground_terrains={name: terrain for terrain, name in enumerate(names)},
        becomes=[tl.Kind(name=name) for name in names],
    )
    world = tl.World([island, repair], seed=1)
    before, after = (tl.render(world, *world.bounds, until=stage) for stage in ("map", "repair"))
    yield "repair", side_by_side([before, after])
