"""A world as a store holds it: its layout, its legend and each shard's files."""

from typing import TYPE_CHECKING, Any

from tileloom.core.rect import Rect
from tileloom.engine.features import FEATURE_LAYERS
from tileloom.storage.baked.layout import Files, Layout

if TYPE_CHECKING:
    from tileloom.world.world import World


def layout_of(world: "World", window: Rect) -> Layout:
    written = {name for step in world._pipeline.steps for name in step.writes}
    dtypes = world._pipeline.dtypes.items()
    return Layout(window, {n: d for n, d in dtypes if n in written or n not in FEATURE_LAYERS})


def legend_of(world: "World") -> dict[str, Any]:
    """What the numbers mean, for readers that have no Tileloom, and for later releases."""
    labels = world._pipeline.context.labels
    return {
        "seed": str(world.seed),
        "kinds": [kind.model_dump() for kind in world.kinds],
        "surfaces": [kind.model_dump() for kind in world.surfaces],
        "labels": {layer: list(names) for layer, names in labels.items()},
        "clips": [clip._asdict() for clip in world.clips],
    }


def encode_shard(world: "World", layout: Layout, shard: Rect) -> tuple[Rect, Files]:
    return shard, layout.encode(world._read_layers(shard))
