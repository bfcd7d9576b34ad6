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
"""Gives the values of a field by its name; all have one shape."""

_MAX_DEPTH = 64
_LARGEST_NUMBER = 1e30


_ARITHMETIC: dict[type[ast.AST], np.ufunc] = {
    ast.Add: np.add,
    ast.Sub: np.subtract,
    ast.Mult: np.multiply,
    ast.Div: np.divide,
}
_COMPARISONS: dict[type[ast.AST], np.ufunc] = {
    ast.Lt: np.less,
    ast.LtE: np.less_equal,
    ast.Gt: np.greater,
    ast.GtE: np.greater_equal,
    ast.Eq: np.equal,
}
_JOINS: dict[type[ast.AST], np.ufunc] = {ast.And: np.logical_and, ast.Or: np.logical_or}

# With more than two arguments, each further one takes the next function.
_FUNCTIONS: dict[str, tuple[np.ufunc, ...]] = {
    "abs": (np.absolute,),
    "sqrt": (np.sqrt,),
    "floor": (np.floor,),
    "min": (np.minimum,),
    "max": (np.maximum,),
    "clamp": (np.maximum, np.minimum),
}


class _Term(NamedTuple):
    work_out: Callable[[Lookup], Any]
    truth: bool = False
    """Whether it gives booleans instead of floats."""
    spare: bool = False
    """Whether it gives floats that nothing else holds, which the next step may overwrite."""


class Parsed(NamedTuple):
    names: tuple[str, ...]
    """The fields that it reads."""
    term: _Term

    def evaluate(self, lookup: Lookup) -> NDArray[Any]:
        with np.errstate(all="ignore"):
            return np.asarray(self.term.work_out(lookup))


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

    def part(node: ast.expr) -> _Term:
        return _term(node, names, depth + 1)

    match node:
        case ast.Constant(value=int() | float() as value):
            number = read_only(np.array(real("a number", value, 0, _LARGEST_NUMBER), np.float32))
            return _Term(lambda _: number)
        case ast.Name(id=name):
            names.append(name)
            return _Term(lambda lookup: np.asarray(lookup(name), np.float32))
        case ast.UnaryOp(op=ast.USub()):
            return _calculation(np.negative, part(node.operand))
        case ast.UnaryOp(op=ast.Not()):
            operand = part(node.operand).work_out
            return _Term(lambda lookup: np.logical_not(operand(lookup)), truth=True)
        case ast.BinOp(op=op) if type(op) in _ARITHMETIC:
            return _calculation(_ARITHMETIC[type(op)], part(node.left), part(node.right))
        case ast.Compare(ops=[op], comparators=[right]) if type(op) in _COMPARISONS:
            return _test(_COMPARISONS[type(op)], part(node.left), part(right))
        case ast.BoolOp(op=op):
            return reduce(partial(_test, _JOINS[type(op)]), map(part, node.values))
        case ast.Call(func=ast.Name(id=name), keywords=[]):
            if name not in _FUNCTIONS:
                raise unknown("function", name, _FUNCTIONS)
            first, *others = _FUNCTIONS[name]
            if len(node.args) != (count := first.nin + len(others)):
                raise TileloomError(f"{name} takes {count} in its brackets, got {len(node.args)}")
            term = _calculation(first, *map(part, node.args[: first.nin]))
            for function, argument in zip(others, node.args[first.nin :], strict=True):
                term = _calculation(function, term, part(argument))
            return term
    raise TileloomError(
        f"cannot work out {quote(ast.unparse(node))}; use numbers, fields, + - * /, "
        f"single comparisons, and, or, not, {', '.join(_FUNCTIONS)}"
    )


def _calculation(function: np.ufunc, *terms: _Term) -> _Term:
    """It works in place where it can: on a large grid, fresh memory costs more than arithmetic."""
    operands = [_floats(term) for term in terms]
    if len(terms) == 1:
        return _Term(lambda lookup: function(operands[0](lookup)), spare=True)
    (left, right), (left_spare, right_spare) = operands, (term.spare for term in terms)

    def work_out(lookup: Lookup) -> Any:
        a, b = left(lookup), right(lookup)
        if left_spare and a.ndim:
            return function(a, b, out=a)
        return function(a, b, out=b) if right_spare and b.ndim else function(a, b)

    return _Term(work_out, spare=True)


def _floats(term: _Term) -> Callable[[Lookup], Any]:
    """A comparison counts as 0 or 1."""
    work_out = term.work_out
    return (lambda lookup: work_out(lookup).astype(np.float32)) if term.truth else work_out


def _test(function: np.ufunc, first: _Term, second: _Term) -> _Term:
    left, right = first.work_out, second.work_out

    def both(lookup: Lookup) -> Any:
        holds = left(lookup)  # If that is nowhere, the other's fields need not be worked out.
        return function(holds, right(lookup) if np.count_nonzero(holds) else holds)

    if function is np.logical_and:
        return _Term(both, truth=True)
    return _Term(lambda lookup: function(left(lookup), right(lookup)), truth=True)
