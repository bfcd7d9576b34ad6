"""Stages: the steps of a recipe."""

import re
import warnings
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any, ClassVar

import pydantic
from numpy.typing import DTypeLike

from tileloom.engine.area import Area
from tileloom.engine.context import Context
from tileloom.engine.field import Field
from tileloom.engine.kinds import Kind, Name
from tileloom.engine.model import Model
from tileloom.engine.plan import Plan

MAX_REACH = 1024

# `reach: int = 1` makes the declaration a parameter, which works; pydantic need not warn of it.
warnings.filterwarnings("ignore", 'Field name .* shadows an attribute in parent "Stage"')


def type_name(model: type[Model]) -> str:
    """What recipes call a class: `FillHoles` is `fill_holes`."""
    return re.sub(r"(?<=[a-z0-9])(?=[A-Z])", "_", model.__name__).lower()


class Stage(Model):
    """One step of a recipe. Its annotated attributes are its parameters.

    A subclass defines `apply`, and declares what it touches as attributes or properties:

    - `reads`: the layers it looks at.
    - `writes`: the layers it changes, which it may also look at. A new layer starts as `uint8`
      zeros; to choose another type, give a mapping such as `{"height": np.float32}`.
    - `reach`: how many tiles away, at most, it looks to decide a tile.
    - `kinds`, `surfaces`: built-in names or `Kind`s to add to the world if it lacks them.
    - `labels`: names for the values of a layer of its own, for `explain` and `stats`.
    - `clips`: names for the sorts of prop that it places.
    - `prop_reach`: how far away it looks at earlier props, if that is less than `reach`.
    """

    name: Name = ""
    """Seeds the stage's randomness. It defaults to the stage's type, and must be unique."""

    if TYPE_CHECKING:  # Read-only here, so that a subclass may use an attribute or a property.

        @property
        def reads(self) -> Sequence[str]: ...
        @property
        def writes(self) -> Sequence[str] | Mapping[str, DTypeLike]: ...
        @property
        def reach(self) -> int: ...
        @property
        def kinds(self) -> Sequence[str | Kind]: ...
        @property
        def surfaces(self) -> Sequence[str | Kind]: ...
        @property
        def labels(self) -> Mapping[str, Sequence[str]]: ...
        @property
        def clips(self) -> Sequence[str]: ...
        @property
        def prop_reach(self) -> int | None: ...

    else:
        reads: ClassVar = ()
        writes: ClassVar = ("ground",)
        reach: ClassVar = 0
        kinds: ClassVar = ()
        surfaces: ClassVar = ()
        labels: ClassVar = {}
        clips: ClassVar = ()
        prop_reach: ClassVar = None

    @pydantic.model_validator(mode="before")
    @classmethod
    def _name_after_type(cls, given: Any) -> Any:
        if not isinstance(given, dict):
            return given
        return {"name": cls.model_fields["name"].default or type_name(cls)} | given

    def apply(self, area: Area) -> None:
        """Change the area's layers. It runs on any thread, for any rectangle, in any order."""
        raise NotImplementedError(f"{type(self).__name__} must define apply(self, area)")

    def preview(self, area: Area) -> None:
        """Sketch the stage on samples `area.stride` tiles apart. By default it is left out.

        There is no margin. A stage that decides each tile from fields alone can call `apply`.
        """

    def prepare(self, context: Context) -> Any:
        """Do the work that is needed once per world. The result becomes `context.prepared`."""

    def fields(self) -> Mapping[str, Field]:
        """Fields for this stage and later ones. The world's own field of the same name wins."""
        return {}

    def plans(self, context: Context) -> Mapping[str, Plan[Any]]:
        """Plans for this stage and later ones. Each may read those before it."""
        return {}

    def parts(self) -> Sequence["Stage"]:
        """The stages that run in place of this one, if it is only a bundle of them."""
        return ()
