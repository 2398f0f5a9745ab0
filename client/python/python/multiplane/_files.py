"""Paths for the native module to read."""

import os

from ._errors import BadType, BadValue, FileError
from ._types import FilePath


def existing(name: str, path: FilePath) -> str:
    """The path of something that is there. Checking here gives the error its `errno` and `filename`."""
    if not isinstance(path, str | os.PathLike):
        raise BadType(f"{name} must be a path, not {type(path).__name__}")
    try:
        os.stat(path)
    except OSError as error:
        raise FileError(error.errno, error.strerror, error.filename) from error
    except ValueError as error:
        raise BadValue(f"{name} is not a path: {error}") from error
    return os.fsdecode(path)
