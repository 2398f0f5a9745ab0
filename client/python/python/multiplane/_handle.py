"""What all handles have in common."""

from collections.abc import Mapping
from typing import Any, NoReturn, TypeVar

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


def given(owner: str, settings: Mapping[str, Any], known: Any) -> dict[str, Any]:
    """The settings that are not None. `known` is the TypedDict that lists their names."""
    names = known.__annotations__
    for name in settings.keys() - names.keys():
        raise BadType(f"{name} is not a setting of {owner}, which have {', '.join(names)}")
    return {name: value for name, value in settings.items() if value is not None}
