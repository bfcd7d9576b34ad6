"""The parts of Tileloom whose libraries are installed only on request."""

from collections.abc import Iterator
from contextlib import contextmanager

from tileloom.core.errors import TileloomError


@contextmanager
def needs_extra(extra: str) -> Iterator[None]:
    """Around imports: turn a missing library into the command that installs it."""
    try:
        yield
    except ModuleNotFoundError as error:
        raise TileloomError(
            f"this needs {error.name}, from the `{extra}` extra; in Tileloom's folder, "
            f'run: pip install ".[{extra}]"'
        ) from None
