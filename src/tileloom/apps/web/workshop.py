"""The viewer's worlds: a recipe that follows its file, and the variations that pages ask for."""

import secrets
import threading
from collections import OrderedDict
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Annotated

import pydantic

from tileloom.apps.defaults import short_seed
from tileloom.apps.web.controls import Controls, Value
from tileloom.apps.web.costs import check_cost
from tileloom.apps.web.served import Served, folders_hidden
from tileloom.core.errors import TileloomError, about, unknown
from tileloom.core.seed import Seed
from tileloom.engine.pipeline import Pipeline
from tileloom.engine.stage import Stage
from tileloom.recipe.plates import plates_named
from tileloom.recipe.preset_files import preset_names
from tileloom.recipe.recipe import Recipe
from tileloom.recipe.tileset_file import TilesetFile
from tileloom.recipe.tilesets import without_tileset
from tileloom.world.loading import Source, load, read_source
from tileloom.world.pictures import render
from tileloom.world.world import World

# Enough for a few tabs, each with the world that it shows and the one that it is leaving.
_KEPT_WORLDS = 8
# Caches are most of a world's memory, so only the latest keep theirs as another opens.
_WARM_WORLDS = 2

ChooseTileset = Callable[[str | TilesetFile], str | TilesetFile | None]
"""Given a recipe's own tileset, the one to draw with in its place, if any."""

_Stamps = dict[Path, tuple[int, int] | None]


class Settings(pydantic.BaseModel, extra="forbid"):
    """What a page has chosen. Left empty, it is the world that the command named."""

    preset: str | None = None
    seed: Annotated[str, pydantic.Field(max_length=1000)] | None = None
    off: list[str] = []
    changes: dict[str, Value] = {}


@dataclass(frozen=True)
class Variation:
    served: Served
    recipe: Recipe
    """As the user would write it: unlike the world's own, it holds no art or footprints."""
    folder: Path | None
    """Where its file lies. A preset has none."""


@dataclass(frozen=True)
class Original:
    variation: Variation
    controls: Controls
    is_saved: bool

    @property
    def world(self) -> World:
        return self.variation.served.world

    @property
    def files(self) -> list[Path]:
        """Those that it was read from, and its folders of sprites, which may gain a file."""
        plates = map(Path, plates_named(self.variation.recipe.stages))
        return [*self.world.sources, *(plate for plate in plates if plate.is_absolute())]


class Workshop:
    """Any thread may call it. It watches `source`, and the art and maps that it names."""

    def __init__(
        self, source: str, seed: str | None = None, choose_tileset: ChooseTileset = lambda _: None
    ) -> None:
        self._source, self._seed, self._choose_tileset = source, seed, choose_tileset
        # Kept from save to save, so that only the user's edits change the picture.
        self._spare_seed = short_seed()
        self._lock = threading.Lock()
        self._presets: dict[str, Original] = {}
        self._variations: OrderedDict[str, Variation] = OrderedDict()
        self.own = self._read_own()
        self._stamps = _stamps(self.own.files)
        self.revision = secrets.token_hex(4)
        """It changes with each good reading of the file, and from one run to the next."""
        self.mistake: str | None = None

    def refresh(self) -> None:
        """Read the files again if they were saved. After a mistake, the last good world stays."""
        with self._lock:
            stamps = _stamps(self._stamps)
            # A mistake may lie in a file that no good world has named yet, so keep trying.
            if stamps == self._stamps and self.mistake is None:
                return
            self._stamps = stamps
            try:
                with folders_hidden(self.own.world):
                    self.own = self._read_own()
            except TileloomError as error:
                self.mistake = str(error)
            else:
                self._stamps = _stamps(self.own.files) | stamps
                self.revision, self.mistake = secrets.token_hex(4), None

    def open(self, settings: Settings) -> tuple[Variation, Original]:
        original = self.own if settings.preset is None else self._preset(settings.preset)
        with folders_hidden(original.world):
            variation = _varied(original, settings)
        with self._lock:
            if known := self._variations.get(variation.served.id):  # Its cache is warm.
                variation = replace(variation, served=known.served)
            self._variations[variation.served.id] = variation
            self._variations.move_to_end(variation.served.id)
            for older in list(self._variations.values())[:-_WARM_WORLDS]:
                older.served.world.clear_cache()
            if len(self._variations) > _KEPT_WORLDS:
                self._variations.popitem(last=False)
        return variation, original

    def find(self, id: str | None) -> Variation | None:
        """An open world by its id; without one, the world that the command named."""
        return self.own.variation if id is None else self._variations.get(id)

    def _preset(self, name: str) -> Original:
        if name not in preset_names():
            raise unknown("preset", name, preset_names())
        if name not in self._presets:
            self._presets[name] = self._original(read_source(name), None)
        return self._presets[name]

    def _read_own(self) -> Original:
        found = read_source(self._source)
        return self._original(found, self._choose_tileset(found.recipe.tileset))

    def _original(self, found: Source, tileset: str | TilesetFile | None) -> Original:
        seed = (found.recipe.seed or self._spare_seed) if self._seed is None else self._seed
        world = load(found, seed, tileset=tileset, threads=1)
        recipe = found.recipe
        if isinstance(tileset, TilesetFile) and not tileset.contents:
            tileset = tileset.beside(Path.cwd())  # A recipe's paths start at its own folder.
        if tileset is not None:
            recipe = without_tileset(recipe).model_copy(update={"tileset": tileset})
        with about(found.name):
            folder = found.file.parent if found.file else None
            variation = _tried(recipe, world, folder)
            return Original(variation, Controls(recipe, world), bool(found.saved))


def _varied(original: Original, settings: Settings) -> Variation:
    plain = original.world
    seed = plain.seed if settings.seed is None else Seed(settings.seed)
    if not (settings.changes or settings.off or seed != plain.seed):
        return original.variation
    off = [*settings.off, *_stranded(original, settings.off)]
    recipe = original.controls.applied(settings.changes, off)
    world = World(recipe, seed=seed, threads=1)
    if settings.changes:
        check_cost(world, plain)
    return _tried(recipe, world, original.variation.folder)


def _stranded(original: Original, off: list[str]) -> list[str]:
    """The stages that cannot run without those that are off, as roads cannot without towns."""
    world, stranded = original.world, []
    running: list[Stage] = []
    written = {stage.name for stage in original.variation.recipe.stages}
    for stage in world.recipe.stages if off else ():
        if stage.name not in off and stage.name in written:
            try:
                Pipeline(
                    [*running, stage],
                    world.seed,
                    bounds=world.bounds,
                    kinds=list(world.kinds),
                    surfaces=list(world.surfaces)[1:],
                    fields=world.recipe.fields,
                )
            except TileloomError:
                stranded.append(stage.name)
            else:
                running.append(stage)
    return stranded


def _tried(recipe: Recipe, world: World, folder: Path | None) -> Variation:
    """Draw a tile first, since some mistakes show only then."""
    render(world, *(world.bounds.centre if world.bounds else (0, 0)), 1, 1)
    return Variation(Served.of(world), recipe.model_copy(update={"seed": world.seed}), folder)


def _stamps(paths: Iterable[Path]) -> _Stamps:
    stamps: _Stamps = dict.fromkeys(paths)
    for path in stamps:
        with suppress(OSError):  # Some editors take the file away for a moment as they save.
            status = path.stat()
            stamps[path] = status.st_mtime_ns, status.st_size
    return stamps
