"""Worlds on pygame surfaces. pygame itself is imported only when a view is made."""

from tileloom.apps.pygame.view import PygameView

__all__ = ["PygameView"]
