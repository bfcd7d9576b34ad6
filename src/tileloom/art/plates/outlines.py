"""Thinner and paler outlines. Both act on strokes, before anything is drawn."""

from dataclasses import replace

from tileloom.art.plates.allowed import SHAPES
from tileloom.art.plates.geometry import length
from tileloom.art.plates.markup import Node
from tileloom.art.plates.page import Page

_Colour = tuple[float, ...]

_DEFAULTS = {"fill": "black", "stroke": "none", "stroke-width": "1", "color": "black"}
_WHITE = (255.0, 255.0, 255.0)
_PALENESS = 0.4
_DARK = 80


def restyled(page: Page, drawing: Node, outline: float, pastel: float) -> Node:
    """`drawing` with outlines `outline` times as wide, and `pastel` of the way to a pale fill."""

    def visit(node: Node, above: dict[str, str]) -> Node:
        style = {key: node.get(key, value) for key, value in above.items()}
        if node.tag not in SHAPES:
            return replace(node, children=[visit(child, style) for child in node.children])
        stroke, fill = (_colour(page, style[key], style["color"]) for key in ("stroke", "fill"))
        if stroke is None or not _is_outline(node, stroke, fill):
            return node
        changes = {"stroke-width": f"{length(style['stroke-width'], page.box.w) * outline:.6g}"}
        if pastel:
            pale = _mix(stroke, _mix(fill or stroke, _WHITE, _PALENESS), pastel)
            changes["stroke"] = "#" + bytes(round(channel) for channel in pale).hex()
        return replace(node, attributes=node.attributes | changes)

    return drawing if (outline, pastel) == (1, 0) else visit(drawing, _DEFAULTS)


def _is_outline(shape: Node, stroke: _Colour, fill: _Colour | None) -> bool:
    """An open, unfilled stroke in a bright colour is a stem or a highlight, not an outline."""
    is_open = shape.tag in ("line", "polyline", "path") and "z" not in shape.get("d").lower()
    return not is_open or (fill is not None and shape.tag != "line") or max(stroke) < _DARK


def _mix(a: _Colour, b: _Colour, share: float) -> _Colour:
    return tuple(start + (end - start) * share for start, end in zip(a, b, strict=True))


def _colour(page: Page, paint: str, current: str) -> _Colour | None:
    """The colour of a paint: of a gradient, that of its middle stop."""
    from PIL import ImageColor

    if stops := page.stops(paint):
        paint = stops[len(stops) // 2].get("stop-color", "black")
    try:
        channels = ImageColor.getrgb(current if paint == "currentColor" else paint)
    except ValueError:
        return None
    return tuple(min(channel, 255) for channel in channels[:3])
