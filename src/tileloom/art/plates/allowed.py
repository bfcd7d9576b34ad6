"""Everything that may pass from a plate to the rasteriser or into an SVG that we write."""

import re


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


GROUPS = _words("g a switch svg use")
SHAPES = _words("path rect circle ellipse line polyline polygon image text")
DEFINITIONS = _words("linearGradient radialGradient pattern clipPath mask marker filter")
PARTS = _words("""
    stop tspan textPath feBlend feColorMatrix feComponentTransfer feComposite feConvolveMatrix
    feDiffuseLighting feDisplacementMap feDistantLight feDropShadow feFlood feFuncA feFuncB feFuncG
    feFuncR feGaussianBlur feImage feMerge feMergeNode feMorphology feOffset fePointLight
    feSpecularLighting feSpotLight feTile feTurbulence
""")

INHERITED = _words("""
    color fill fill-opacity fill-rule clip-rule stroke stroke-width stroke-opacity stroke-linecap
    stroke-linejoin stroke-miterlimit stroke-dasharray stroke-dashoffset paint-order font-family
    font-size font-style font-weight font-stretch font-variant text-anchor letter-spacing
    word-spacing writing-mode direction shape-rendering image-rendering text-rendering
    color-interpolation-filters
""")
MARKERS = _words("marker-start marker-mid marker-end")
STYLE_ONLY = _words("mix-blend-mode isolation font")
"""Properties that count only inside a `style` attribute."""

ATTRIBUTES = _words("""
    d points x y width height rx ry cx cy r x1 y1 x2 y2 fx fy fr dx dy rotate transform viewBox
    preserveAspectRatio overflow display visibility opacity clip-path mask mask-type filter
    vector-effect offset stop-color stop-opacity gradientUnits gradientTransform spreadMethod
    patternUnits patternContentUnits patternTransform clipPathUnits maskUnits maskContentUnits
    markerUnits markerWidth markerHeight refX refY orient startOffset textLength lengthAdjust
    text-decoration dominant-baseline baseline-shift filterUnits primitiveUnits in in2 result mode
    type values operator k1 k2 k3 k4 stdDeviation flood-color flood-opacity lighting-color radius
    scale xChannelSelector yChannelSelector baseFrequency numOctaves seed stitchTiles tableValues
    slope intercept amplitude exponent order kernelMatrix divisor bias targetX targetY edgeMode
    preserveAlpha surfaceScale diffuseConstant specularConstant specularExponent azimuth elevation
    z pointsAtX pointsAtY pointsAtZ limitingConeAngle
""").union(INHERITED, MARKERS, STYLE_ONLY)

_FUNCTIONS = _words("""
    rgb rgba hsl hsla matrix translate translatex translatey scale rotate skewx skewy blur
    drop-shadow brightness contrast grayscale hue-rotate invert opacity saturate sepia
""")
_PLAIN = re.compile(r"""[\w\s#%.,()+'"/-]*""")
_CALL = re.compile(r"(?<![\w-])([\w-]++)\s*+\(")


def is_plain(value: str) -> bool:
    """Whether an attribute's value is only numbers, words and functions that fetch nothing.

    >>> is_plain("rgb(1, 2, 3)"), is_plain("url(other.svg)"), is_plain("red;cursor:wait")
    (True, False, False)
    """
    return bool(_PLAIN.fullmatch(value)) and (
        "(" not in value or all(name.lower() in _FUNCTIONS for name in _CALL.findall(value))
    )
