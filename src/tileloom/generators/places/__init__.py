"""Towns, roads and dungeon entrances."""

from tileloom.generators.places.approaches import Entrance
from tileloom.generators.places.entrances import Entrances
from tileloom.generators.places.layout import Town
from tileloom.generators.places.paving import Road
from tileloom.generators.places.pins import Pin, TownPin
from tileloom.generators.places.roads import Roads
from tileloom.generators.places.streets import Plot
from tileloom.generators.places.towns import Towns

__all__ = ["Entrance", "Entrances", "Pin", "Plot", "Road", "Roads", "Town", "TownPin", "Towns"]
