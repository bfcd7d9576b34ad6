"""The styles, by the names that kinds use. To add one, subclass `Style` and list it here."""

from tileloom.art.painted.style import Style
from tileloom.art.painted.styles.cliff import Cliff
from tileloom.art.painted.styles.earth import Plain, Sand, Soil
from tileloom.art.painted.styles.frost import Ice, Snow
from tileloom.art.painted.styles.grass import Grass
from tileloom.art.painted.styles.masonry import Floor, Wall
from tileloom.art.painted.styles.trees import Trees
from tileloom.art.painted.styles.water import DeepWater, Water
from tileloom.core.errors import TileloomError, unknown
from tileloom.engine.kinds import Kind

_BY_NAME: dict[str, type[Style]] = {
    "plain": Plain,
    "water": Water,
    "deep_water": DeepWater,
    "ice": Ice,
    "sand": Sand,
    "soil": Soil,
    "grass": Grass,
    "snow": Snow,
    "cliff": Cliff,
    "floor": Floor,
    "wall": Wall,
    "trees": Trees,
}

STYLES = tuple(_BY_NAME)


def style_of(kind: Kind) -> type[Style]:
    if kind.style not in _BY_NAME:
        raise TileloomError(f"kind {kind.name!r}: {unknown('style', kind.style, STYLES)}")
    return _BY_NAME[kind.style]
