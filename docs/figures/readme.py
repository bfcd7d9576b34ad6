import tileloom as tl
from tileloom.apps.defaults import default_window


def pictures():
    world = tl.load("overworld", seed=2)
    yield "overworld-front", tl.render(world, *default_window(world))
