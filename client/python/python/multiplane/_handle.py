"""What all handles have in common."""

from typing import NoReturn, TypeVar

from ._errors import BadType

Kind = TypeVar("Kind")


class Handle:
    """Something that lives in a session, and so in one process."""

    def __reduce__(self) -> NoReturn:
        raise BadType(
            f"a {type(self).__name__} belongs to its process, and cannot be pickled or copied: in a worker, "
            "call multiplane.launch(), or multiplane.connect() with the server's address"
        )


def require(name: str, value: object, kind: type[Kind]) -> Kind:
    """Checks the type of an argument."""
    if not isinstance(value, kind):
        raise BadType(f"{name} must be a {kind.__name__}, not {type(value).__name__}")
    return value
