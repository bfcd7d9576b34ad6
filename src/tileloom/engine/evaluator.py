"""Evaluate a window: add up the reaches, run each step on a grown rectangle, and crop.

    base_tiles    . . . . . . . . . .      A step must be right wherever a later one looks, so
    smooth          . . . . . . . .        margins add up backwards, along the layers that are
    fill              [ window ]           really read.

Where the margin would grow wide, the step's output is stored by block instead, and the count
starts again from 0. One wide stage then does not make all those before it run again.
"""

import math
import os
from collections.abc import Callable, Mapping
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from numpy.typing import NDArray

from tileloom.core.arrays import read_only
from tileloom.core.errors import TileloomError
from tileloom.core.rect import Rect
from tileloom.engine.area import Area
from tileloom.engine.kinds import OFF_MAP
from tileloom.engine.layers import STANDARD_LAYERS, Layers, Mosaic, blank
from tileloom.engine.pipeline import Pipeline, Step

Progress = Callable[[int], object]
"""Called with the number of tiles just finished."""

# A block's floats and layers fit a core's own cache, and margins add little to it.
_BLOCK_SIDE = 512
# Stored blocks are smaller, since even a one-tile read has to compute whole ones.
_STORED_SIDE = 128
# Up to here, running a step again for its margin is cheaper than storing it.
_WIDEST_MARGIN = 32


def default_threads() -> int:
    """A thread for each core, up to the number that the Python between kernels can feed."""
    return min(os.cpu_count() or 1, 8)


class Evaluator:
    """Reads windows of the layers that `steps`, the first steps of `pipeline`, leave behind."""

    def __init__(self, pipeline: Pipeline, steps: list[Step]) -> None:
        self._steps, self._cache = steps, pipeline.cache
        self._bounds, self._all_dtypes = pipeline.context.bounds, pipeline.dtypes
        self._writers = {name: index for index, step in enumerate(steps) for name in step.writes}
        self._dtypes = {name: pipeline.dtypes[name] for name in (*STANDARD_LAYERS, *self._writers)}

        self._stored = self._choose_stored()
        self._margins = self._margins_for(set(self._writers.values()))
        self._stored_margins = {index: self._margins_for({index}, index) for index in self._stored}

    def read(self, window: Rect, threads: int = 1, progress: Progress | None = None) -> Layers:
        mosaic = Mosaic(window, self._dtypes)
        on_map = self._clip(window)
        if on_map != window:
            mosaic.layers.arrays["ground"][...] = OFF_MAP
            if on_map.area:
                mosaic.layers.cut("ground", on_map)[...] = 0

        def fill(block: Rect) -> int:
            results = self._evaluate(block, self._margins)
            for name, index in self._writers.items():
                mosaic.paste(name, results[index], block)
            return block.area

        blocks = self._blocks(on_map)
        # The pool lives for one read: no thread outlives it, so forking a server is safe.
        pool = ThreadPoolExecutor(threads) if threads > 1 and len(blocks) > 1 else None
        try:
            for tiles in pool.map(fill, blocks) if pool else map(fill, blocks):
                if progress:
                    progress(tiles)
        finally:
            if pool:
                pool.shutdown(cancel_futures=True)
        return mosaic.finish()

    def _choose_stored(self) -> set[int]:
        stored, margins = set(), [0] * len(self._steps)
        for index, step in reversed(list(enumerate(self._steps))):
            if margins[index] > _WIDEST_MARGIN:
                stored.add(index)
                margins[index] = 0
            for source, reach in step.sources():
                margins[source] = max(margins[source], margins[index] + reach)
        return stored

    def _margins_for(self, wanted: set[int], storing: int | None = None) -> dict[int, int]:
        """The steps that `wanted` depend on, in order, and how far out each must be right."""
        margins = dict.fromkeys(wanted, 0)
        for index, step in reversed(list(enumerate(self._steps))):
            if index in margins and (index == storing or index not in self._stored):
                for source, reach in step.sources():
                    margins[source] = max(margins.get(source, 0), margins[index] + reach)
        return dict(sorted(margins.items()))

    def _blocks(self, rect: Rect) -> list[Rect]:
        """Cut `rect` into equal blocks of about the ideal area, long ones if it is thin."""
        side = self._side(_BLOCK_SIDE, self._margins)
        if rect.w <= side and rect.h <= side:
            return [rect] if rect.area else []
        if not rect.area:
            return []
        thickness = min(rect.w, rect.h, side) + 2 * max(self._margins.values(), default=0)
        length = max(side, side * side // thickness)
        w, h = (math.ceil(span / math.ceil(span / length)) for span in (rect.w, rect.h))
        return list(rect.pieces(w, h))

    def _side(self, least: int, margins: Mapping[int, int]) -> int:
        """A block side that keeps the margins of the steps it runs in proportion."""
        return max([least, *(2 * self._steps[index].reach for index in margins)])

    def _evaluate(
        self, rect: Rect, margins: Mapping[int, int], storing: int | None = None
    ) -> dict[int, Layers]:
        results: dict[int, Layers] = {}
        for index, margin in margins.items():
            inner = self._clip(rect.grown(margin))
            if index in self._stored and index != storing:
                results[index] = self._fetch(index, inner)
            else:
                results[index] = self._run(self._steps[index], inner, results)
        return results

    def _run(self, step: Step, inner: Rect, results: Mapping[int, Layers]) -> Layers:
        rect = self._clip(inner.grown(step.reach))
        arrays: dict[str, NDArray[Any]] = {}
        for name, source in step.inputs.items():
            if source is None:
                array = blank(name, self._all_dtypes[name], rect)
            else:
                array = results[source].cut(name, rect)
            arrays[name] = array.copy() if name in step.writes else read_only(array)
        try:
            step.stage.apply(Area(step.context, rect, inner, arrays, step.writes))
        except TileloomError as error:
            raise TileloomError(f"stage {step.stage.name!r}: {error}") from error
        except Exception as error:
            error.add_note(f"in stage {step.stage.name!r} (writes {[*step.writes]}), area {rect}")
            raise
        return Layers(rect, arrays)

    def _fetch(self, index: int, rect: Rect) -> Layers:
        step = self._steps[index]
        side = max(_STORED_SIDE, 2 * step.reach)
        mosaic = Mosaic(rect, step.writes)
        for col, row in rect.coarse(side).points():
            block = self._stored_block(index, self._clip(Rect(col * side, row * side, side, side)))
            for name in step.writes:
                mosaic.paste(name, block, block.rect & rect)
        return mosaic.finish()

    def _stored_block(self, index: int, rect: Rect) -> Layers:
        def compute() -> Layers:
            result = self._evaluate(rect, self._stored_margins[index], index)[index]
            writes = self._steps[index].writes
            return Layers(rect, {name: result.cut(name, rect).copy() for name in writes})

        return self._cache.get((index, rect), compute)

    def _clip(self, rect: Rect) -> Rect:
        return rect & self._bounds if self._bounds else rect
