"""The manual's pictures. Each module's `pictures()` yields `(name, RGBA array)` for one page."""

import importlib
import pkgutil
from pathlib import Path

IMAGES = Path(__file__).parent.parent / "images"


def pages():
    return [module.name for module in pkgutil.iter_modules(__path__) if module.name[0] != "_"]


def of(page):
    return importlib.import_module(f"{__name__}.{page}").pictures()
