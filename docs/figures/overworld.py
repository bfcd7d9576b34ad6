import tileloom as tl


def pictures():
    world = tl.load("overworld", seed=11)
    x, y = world.spawn()
    yield "town", tl.render(world, x - 36, y - 26, 66, 44, scale=12)
    yield "roads", tl.preview(world, x - 400, y - 250, 800, 500, 800)
