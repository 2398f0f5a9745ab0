"""Fonts for texts."""

from typing import TypeAlias

from . import _native
from ._files import existing
from ._handle import Handle
from ._types import FilePath

FontFile: TypeAlias = FilePath | bytes | bytearray | memoryview


class Font(Handle):
    """A font for the `fonts` of `Scene.texts`, from `Server.font`."""

    def __init__(self, native: _native.Font) -> None:
        self._native = native

    @property
    def id(self) -> int:
        """Its number in `Listing.fonts`."""
        return self._native.id

    def replace(self, file: FontFile) -> None:
        """Changes the font under all texts that use it."""
        self._native.replace(font_source(file))

    def free(self) -> None:
        """Frees the font, which no batch may still use. The queued changes of their scenes go with it."""
        self._native.free()

    def __repr__(self) -> str:
        return f"<multiplane.Font {self.id}>"


def font_source(file: FontFile) -> str | bytes:
    """A path or bytes, for the native module."""
    return bytes(file) if isinstance(file, bytes | bytearray | memoryview) else existing("file", file)
