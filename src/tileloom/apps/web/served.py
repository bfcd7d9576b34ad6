"""A world as the service holds it: under a name that changes whenever an answer could."""

import hashlib
import importlib.metadata
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from tileloom.world.world import World

VERSION = importlib.metadata.version("tileloom")


@dataclass(frozen=True)
class Served:
    world: World
    id: str
    """The same in every process that has this recipe, seed, art, edits and version."""

    @classmethod
    def of(cls, world: World) -> "Served":
        bundle, (_, edits) = world.bundle(), world._game.ledger.since(None)
        digest = hashlib.sha256(f"{VERSION} {bundle.to_json()}".encode())
        tables: list[Mapping[str, Mapping[Any, bytes]]] = [bundle.plates, edits]
        for table in tables:
            for name, parts in sorted(table.items()):
                for key, data in sorted(parts.items()):
                    digest.update(ascii((name, key, len(data))).encode() + data)
        return cls(world, digest.hexdigest()[:32])
