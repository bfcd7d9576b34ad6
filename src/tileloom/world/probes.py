"""Probes: digests of a few unedited windows, by which a save knows its world again."""

import hashlib
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Annotated, NamedTuple

import pydantic

from tileloom.core.errors import TileloomError
from tileloom.core.rect import checked_window
from tileloom.engine.edits.ledger import Chunks
from tileloom.storage.database import damaged

if TYPE_CHECKING:
    from tileloom.world.world import World

MAX_PROBES = 8
SIDE = 64

# Far apart, so that they are not all at sea.
_SPOTS = (0, 0), (1500, -700), (-2300, 1900)


class Probe(NamedTuple):
    place: str
    x: int
    y: int
    digest: str


def spots(world: "World") -> Iterator[tuple[int, int]]:
    """Where to probe a world that has no edits to go by."""
    if world.bounds is None:
        yield from _SPOTS
    else:
        yield from (world.bounds.centre, (world.bounds.x, world.bounds.y))


def digest_at(world: "World", x: int, y: int) -> str:
    window = checked_window(x, y, 1, 1).grown(SIDE // 2)
    return world._read_around(window, 0, until=world.recipe.stages[-1].name).digest()


def fingerprint(world: "World", edits: Chunks) -> str:
    bundle = world.bundle()
    plates = sorted((name, sorted(files.items())) for name, files in bundle.plates.items())
    probed = [digest_at(world, *spot) for spot in spots(world)]
    digest = hashlib.sha256(repr((bundle.identity(), plates, probed)).encode())
    for key, chunk in sorted(edits.items()):
        digest.update(f"{key} {len(chunk)}".encode() + chunk)
    return digest.hexdigest()


def check_probe(world: "World", probe: Probe) -> None:
    if digest_at(world, probe.x, probe.y) != probe.digest:
        raise TileloomError(
            f"its recipe no longer gives the tiles that were saved around {probe.x},{probe.y}"
            f"{' of a dungeon floor' if probe.place else ''}; open it with the release of "
            "Tileloom, and the stages of your own, that saved it"
        )


def check_reopens(world: "World", probes: Sequence[Probe]) -> None:
    """Refuse, while the game is still in memory, a recipe that would not come back from a save."""
    bundle = world.bundle().reopened()
    if bundle.has_own_code:
        again = type(world)(bundle, threads=world.threads)
        if any(digest_at(again, probe.x, probe.y) != probe.digest for probe in probes):
            raise TileloomError(
                "your stages give other tiles once their parameters have been written as JSON; "
                "annotate each in full, as in `dict[int, int]`, and keep no state outside them"
            )


def parse_probes(text: str) -> list[Probe]:
    form = Annotated[list[Probe], pydantic.Field(min_length=1, max_length=MAX_PROBES)]
    try:
        probes: list[Probe] = pydantic.TypeAdapter(form).validate_json(text)
    except pydantic.ValidationError:
        raise damaged("its probes cannot be read") from None
    return probes
