import time

import numpy as np
import pygame

import tileloom as tl
from tileloom.apps.play.game import Game
from tileloom.apps.play.hero import hero
from tileloom.apps.play.hud import draw_hud


def pictures():
    pygame.font.init()
    screen = pygame.Surface((832, 512), depth=32)
    game = Game(tl.load("overworld", seed=8), scale=32)
    entrance = game.top.find("dungeon", game.top.spawn())
    x, y = entrance.x - 2.5, entrance.y + 1.6
    game.hero.x, game.hero.y, game.facing = x, y, (1, 0)
    while not game.compass.goal(game.hero.tile):
        time.sleep(0.01)
    game.view.draw(screen, (x, y), [(hero(game.facing, 1, 32), x, y + 0.25)])
    draw_hud(screen, game)
    game.close()
    rgba = np.frombuffer(pygame.image.tobytes(screen, "RGBA"), dtype=np.uint8)
    yield "games", rgba.reshape(screen.height, screen.width, 4)
