"""A fork has a copy of each session's socket, which would keep the session alive if its parent died."""

import os
from contextlib import suppress

# By descriptor, the identity of the socket that it was opened for. It may since have been used again.
_sockets: dict[int, os.stat_result] = {}


def close_in_forks(descriptor: int) -> None:
    """Has every later fork close its copy of this socket."""
    with suppress(OSError):
        _sockets[descriptor] = os.fstat(descriptor)


def _close_all() -> None:
    # The number stays taken, since the native module may still close it.
    with open(os.devnull, "rb") as nothing:
        for descriptor, socket in _sockets.items():
            with suppress(OSError):
                if os.path.samestat(os.fstat(descriptor), socket):
                    os.dup2(nothing.fileno(), descriptor, inheritable=False)
    _sockets.clear()


os.register_at_fork(after_in_child=_close_all)
