"""Formulas: arithmetic on fields, such as `max(hills, 0) * 2 > 0.3 and elevation > 0`.

Python's parser reads the text, but nothing of it is ever run: the few forms listed here become
NumPy calls, all in float32 and all exactly rounded, and any other form is refused.
"""

import ast
from collections.abc import Callable
from functools import lru_cache, partial, reduce
from typing import Annotated, Any, NamedTuple

import numpy as np
import pydantic
from numpy.typing import NDArray

from tileloom.core.arrays import read_only
from tileloom.core.errors import TileloomError, quote, real, unknown

MAX_FORMULA_LENGTH = 1000

Lookup = Callable[[str], NDArray[Any]]
_Term = Callable[[Lookup], Any]

_MAX_DEPTH = 64
_LARGEST_NUMBER = 1e30


def _in_floats(function: np.ufunc) -> Callable[..., Any]:
    return partial(function, dtype=np.float32)  # So that a comparison counts as 0 or 1.


_min, _max = _in_floats(np.minimum), _in_floats(np.maximum)

_OPERATORS: dict[type[ast.AST], Callable[..., Any]] = {
    ast.Add: _in_floats(np.add),
    ast.Sub: _in_floats(np.subtract),
    ast.Mult: _in_floats(np.multiply),
    ast.Div: _in_floats(np.divide),
    ast.USub: _in_floats(np.negative),
    ast.Lt: np.less,
    ast.LtE: np.less_equal,
    ast.Gt: np.greater,
    ast.GtE: np.greater_equal,
    ast.Eq: np.equal,
    ast.And: np.logical_and,
    ast.Or: np.logical_or,
    ast.Not: np.logical_not,
}

_FUNCTIONS: dict[str, tuple[int, Callable[..., Any]]] = {
    "abs": (1, _in_floats(np.absolute)),
    "sqrt": (1, _in_floats(np.sqrt)),
    "floor": (1, _in_floats(np.floor)),
    "min": (2, _min),
    "max": (2, _max),
    "clamp": (3, lambda value, low, high: _min(_max(value, low), high)),
}


class Parsed(NamedTuple):
    names: tuple[str, ...]
    """The fields that it reads."""
    term: _Term

    def evaluate(self, lookup: Lookup) -> NDArray[Any]:
        with np.errstate(all="ignore"):
            return np.asarray(self.term(lookup))


@lru_cache(maxsize=1024)
def parse(text: str) -> Parsed:
    """Check a formula and make it ready to evaluate.

    >>> parse("max(a, 0) * 2").evaluate({"a": np.array([-1, 3])}.__getitem__)
    array([0., 6.], dtype=float32)
    """
    if len(text) > MAX_FORMULA_LENGTH:
        raise TileloomError(
            f"a formula has at most {MAX_FORMULA_LENGTH:,} characters, got {len(text):,}; "
            "move part of it to a field of its own"
        )
    try:
        tree = ast.parse(" ".join(text.split()), mode="eval")
    except (SyntaxError, ValueError):
        raise TileloomError(
            f'a formula looks like "2 * hills + 1" or "a == 1 and b < 0", got {quote(text)}'
        ) from None
    names: list[str] = []
    term = _term(tree.body, names, 0)
    return Parsed(tuple(dict.fromkeys(names)), term)


def _checked(text: str) -> str:
    parse(text)
    return text


Formula = Annotated[str, pydantic.AfterValidator(_checked)]


def _term(node: ast.expr, names: list[str], depth: int) -> _Term:
    if depth > _MAX_DEPTH:
        raise TileloomError(f"it nests over {_MAX_DEPTH} deep; move part to a field of its own")

    def call(function: Callable[..., Any], *arguments: ast.expr) -> _Term:
        terms = [_term(argument, names, depth + 1) for argument in arguments]
        if len(terms) == 2:  # The usual case. On a chunk, a list costs as much as the arithmetic.
            left, right = terms
            return lambda lookup: function(left(lookup), right(lookup))
        return lambda lookup: function(*[term(lookup) for term in terms])

    match node:
        case ast.Constant(value=int() | float() as value):
            number = read_only(np.array(real("a number", value, 0, _LARGEST_NUMBER), np.float32))
            return lambda _: number
        case ast.Name(id=name):
            names.append(name)
            return lambda lookup: lookup(name)
        case ast.UnaryOp(op=op) if type(op) in _OPERATORS:
            return call(_OPERATORS[type(op)], node.operand)
        case ast.BinOp(op=op) if type(op) in _OPERATORS:
            return call(_OPERATORS[type(op)], node.left, node.right)
        case ast.Compare(ops=[comparison]) if type(comparison) in _OPERATORS:
            return call(_OPERATORS[type(comparison)], node.left, *node.comparators)
        case ast.BoolOp(op=op):
            join = _OPERATORS[type(op)]
            return call(lambda *values: reduce(join, values), *node.values)
        case ast.Call(func=ast.Name(id=name), keywords=[]):
            if name not in _FUNCTIONS:
                raise unknown("function", name, _FUNCTIONS)
            count, function = _FUNCTIONS[name]
            if len(node.args) != count:
                raise TileloomError(f"{name} takes {count} in its brackets, got {len(node.args)}")
            return call(function, *node.args)
    raise TileloomError(
        f"cannot work out {quote(ast.unparse(node))}; use numbers, fields, + - * /, "
        f"single comparisons, and, or, not, {', '.join(_FUNCTIONS)}"
    )
