"""The definitions of an LDtk 1.5.3 project, with every key that its schema asks for."""

from collections.abc import Sequence
from itertools import count
from typing import Any

from tileloom.exporters.folder import Picture
from tileloom.exporters.text import Json

COLOUR = "#94d9b3"

_FIELD_TYPES = {"String": "F_Text", "Bool": "F_Bool", "Tile": "F_Tile"}


class Definitions:
    """Each method adds a definition and returns it. They draw their uids from one counter."""

    def __init__(self, grid: int) -> None:
        self._grid, self.uids = grid, count(1)
        lists = "layers", "entities", "tilesets", "enums", "externalEnums", "levelFields"
        self.json: dict[str, list[Json]] = {name: [] for name in lists}

    def tileset(self, picture: Picture) -> Json:
        own = {"relPath": picture.file, "pxWid": picture.width, "pxHei": picture.height}
        cells = {
            "__cWid": -(-picture.width // self._grid),
            "__cHei": -(-picture.height // self._grid),
        }
        return self._add(
            "tilesets",
            picture.name,
            own | cells | {"tileGridSize": self._grid},
            filled(0, "spacing padding"),
            filled([], "tags enumTags customData savedSelections"),
            filled(None, "embedAtlas tagsSourceEnumUid cachedPixelData"),
        )

    def layer(self, name: str, kind: str, **own: Any) -> Json:
        return self._add(
            "layers",
            name,
            {"__type": kind, "type": kind, "gridSize": self._grid},
            filled(1, "displayOpacity inactiveOpacity"),
            filled(0, "pxOffsetX pxOffsetY parallaxFactorX parallaxFactorY"),
            filled(0, "guideGridWid guideGridHei tilePivotX tilePivotY"),
            filled(True, "parallaxScaling canSelectWhenInactive renderInWorldView"),
            filled(False, "hideInList hideFieldsWhenInactive useAsyncRender"),
            filled([], "intGridValues intGridValuesGroups autoRuleGroups"),
            filled([], "requiredTags excludedTags uiFilterTags"),
            filled(None, "doc uiColor tilesetDefUid autoSourceLayerDefUid biomeFieldUid"),
            filled(None, "autoTilesKilledByOtherLayerUid"),
            own,
        )

    def entity(self, name: str, fields: Sequence[Json], **own: Any) -> Json:
        return self._add(
            "entities",
            name,
            {"fieldDefs": fields, "width": self._grid, "height": self._grid, "color": COLOUR},
            {"renderMode": "Rectangle", "tileRenderMode": "FitInside", "allowOutOfBounds": True},
            {"limitScope": "PerLevel", "limitBehavior": "MoveLastOne"},
            filled(1, "fillOpacity lineOpacity tileOpacity"),
            filled(0, "maxCount pivotX pivotY"),
            filled(False, "hollow showName resizableX resizableY keepAspectRatio exportToToc"),
            filled([], "tags nineSliceBorders"),
            filled(None, "doc tilesetId tileRect uiTileRect minWidth maxWidth minHeight maxHeight"),
            own,
        )

    def field(self, name: str, kind: str, *, array: bool = False, **own: Any) -> Json:
        """A field, for an entity or for `levelFields`, to which the caller adds it."""
        return {
            "identifier": name,
            "uid": next(self.uids),
            "__type": f"Array<{kind}>" if array else kind,
            "type": _FIELD_TYPES[kind],
            "isArray": array,
            "editorDisplayMode": "Hidden",
            "editorDisplayPos": "Above",
            "editorDisplayScale": 1,
            "editorLinkStyle": "StraightArrow",
            "allowedRefs": "OnlySame",
            "allowedRefTags": [],
            **filled(True, "canBeNull editorCutLongValues editorShowInWorld"),
            **filled(False, "editorAlwaysShow useForSmartColor exportToToc searchable"),
            **filled(False, "symmetricalRef autoChainRef allowOutOfLevelRef"),
            **filled(None, "doc min max regex arrayMinLength arrayMaxLength acceptFileTypes"),
            **filled(None, "editorDisplayColor editorTextPrefix editorTextSuffix defaultOverride"),
            **filled(None, "textLanguageMode allowedRefsEntityUid tilesetUid"),
            **own,
        }

    def _add(self, where: str, name: str, *parts: Json) -> Json:
        definition = {"identifier": name, "uid": next(self.uids)}
        for part in parts:
            definition |= part
        self.json[where].append(definition)
        return definition


def filled(value: Any, keys: str) -> Json:
    return dict.fromkeys(keys.split(), value)
