"""The exceptions. Each keeps all of its state in `args`, so that it pickles."""


class Error(Exception):
    """The base of every error, whether the SDK or the daemon found the fault."""


class BadValue(Error, ValueError):
    """An argument has the wrong shape, or a value that would lose its meaning. Nothing was queued."""


class BadType(Error, TypeError):
    """An argument has the wrong type. Nothing was queued."""


class _Fault(Error):
    def __init__(
        self, message: str, code: str, field: str, row: int | None, rule: str, missing: list[str]
    ) -> None:
        super().__init__(message, code, field, row, rule, missing)
        self.code = code
        self.field = field
        self.row = row
        self.rule = rule
        self.missing = missing

    def __str__(self) -> str:
        return str(self.args[0])


class Rejected(_Fault, ValueError):
    """The daemon refused a frame. Its changes were discarded, and the same handles work on.

    Attributes:
        code: "missing", "not_finite", "wrong_length", "unknown_id", "out_of_range", "conflict",
            "bad_image", "limit", "missing_files", "bad_document", "bad_font" or "adapter".
        field: The path of the field at fault, such as "commands[0].set_rows.columns.frame".
        row: The row at fault, or None.
        rule: The rule that was broken, in words.
        missing: With "missing_files", the files that a map, a model or a sheet names, and that are absent.
    """


class NotDrawn(_Fault):
    """Offered frames were applied, but were too much to draw. It has the attributes of `Rejected`."""


class LaunchFailed(Error):
    """The daemon could not be started."""


class ConnectFailed(Error, ConnectionError):
    """No daemon answered at the address."""


class SessionEnded(Error, ConnectionError):
    """The session was closed, or the daemon has gone. Every later frame fails alike."""


class Forked(Error):
    """A handle was used in a fork of the process that made it. Nothing was sent."""


class FileError(Error, OSError):
    """A file could not be read or written."""


class Timeout(Error, TimeoutError):
    """A frame did not arrive in the time given. It can be waited for again."""
