"""Endless 2D tile worlds for games: generated, autotiled and drawn.

>>> import tileloom as tl
>>> world = tl.load("terrain", seed="hello")
>>> tl.render(world, 0, 0, 30, 20).shape
(320, 480, 4)
"""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from tileloom.api import *  # noqa: F403
else:
    # The names load on first use, so that `tileloom --help` does not wait for Numba.

    def _public() -> dict[str, object]:
        import tileloom.api

        names = {name: value for name, value in vars(tileloom.api).items() if name[0] != "_"}
        globals().update(names, __all__=sorted(names))
        return globals()

    def __getattr__(name: str) -> object:
        if (name == "__all__" or name[0] != "_") and name in _public():
            return globals()[name]
        raise AttributeError(f"module 'tileloom' has no attribute {name!r}")

    def __dir__() -> list[str]:
        return _public()["__all__"]
