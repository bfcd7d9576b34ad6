"""Refuse settings that would keep the viewer busy for minutes. A recipe file may still use them."""

from tileloom.core.errors import TileloomError
from tileloom.world.world import World

MAX_EXTRA_REACH = 128


def check_cost(changed: World, original: World) -> None:
    before = {step.stage.name: step.reach for step in original._pipeline.steps}
    for step in changed._pipeline.steps:
        limit = before.get(step.stage.name, 0) + MAX_EXTRA_REACH
        if step.reach > limit:
            raise TileloomError(
                f"stage {step.stage.name!r} would look {step.reach:,} tiles around each tile, and "
                f"the viewer's limit is {limit:,}; choose less, or set it in the recipe file"
            )
