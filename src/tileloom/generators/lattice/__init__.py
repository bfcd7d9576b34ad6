"""Lattices of streets, and the towns built on them."""

from tileloom.generators.lattice.blocks import cut_blocks
from tileloom.generators.lattice.city import City
from tileloom.generators.lattice.lattice import Lattice
from tileloom.generators.lattice.lines import GridLines
from tileloom.generators.lattice.lots import Lot, lay_block
from tileloom.generators.lattice.thinning import thinned_links
from tileloom.generators.lattice.views import LatticeEdge, LatticeNode

__all__ = [
    "City",
    "GridLines",
    "Lattice",
    "LatticeEdge",
    "LatticeNode",
    "Lot",
    "cut_blocks",
    "lay_block",
    "thinned_links",
]
