"""Reading and writing users' files."""

import os
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO, TypeAlias

from tileloom.core.errors import TileloomError

PathLike: TypeAlias = str | os.PathLike[str]


def read_bytes(path: PathLike, limit: int) -> bytes:
    """The contents of a file of at most `limit` bytes."""
    try:
        with Path(path).open("rb") as file:
            data = file.read(limit + 1)
    except OSError as error:
        raise TileloomError(f"{path}: cannot read it: {error.strerror}") from None
    if len(data) > limit:
        raise TileloomError(f"{path}: it is larger than the limit of {limit:,} bytes")
    return data


def read_text(path: PathLike, limit: int) -> str:
    """The text of a UTF-8 file of at most `limit` bytes."""
    try:
        return read_bytes(path, limit).decode("utf-8-sig")
    except UnicodeDecodeError:
        raise TileloomError(f"{path}: it is not UTF-8 text; save it as UTF-8") from None


@contextmanager
def replacing(path: PathLike) -> Iterator[BinaryIO]:
    """Open a file that takes the place of `path` only if the block ends well."""
    target = Path(path).resolve()  # Write through a link, not over it.
    draft = target.with_name(f".{secrets.token_hex(6)}.part")
    try:
        file = draft.open("xb")
        try:
            with file:
                yield file
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise TileloomError(f"{path}: cannot write it: {error.strerror}") from None
