"""The task that threads and workers share: from a world to one shard's files."""

from typing import TYPE_CHECKING

from tileloom.core.rect import Rect
from tileloom.engine.features import FEATURE_LAYERS
from tileloom.storage.baked.layout import Files, Layout

if TYPE_CHECKING:
    from tileloom.world.world import World


def layout_of(world: "World", window: Rect) -> Layout:
    written = {name for step in world._pipeline.steps for name in step.writes}
    dtypes = world._pipeline.dtypes.items()
    return Layout(window, {n: d for n, d in dtypes if n in written or n not in FEATURE_LAYERS})


def encode_shard(world: "World", layout: Layout, shard: Rect) -> tuple[Rect, Files]:
    return shard, layout.encode(world._read_layers(shard))
