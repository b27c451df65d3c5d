"""Taking turns with other workers, and with other runs that share the cache."""

import fcntl
from collections.abc import Iterator
from contextlib import contextmanager

from cuconform.cache.entries import cache_root


@contextmanager
def taking_turns(resource: str, alone: bool) -> Iterator[None]:
    """Hold a resource, alone or shared. The gate keeps sharers from starving one who must be alone."""
    with (
        (cache_root() / f"{resource}.gate").open("w") as gate,
        (cache_root() / f"{resource}.lock").open("w") as lock,
    ):
        fcntl.flock(gate, fcntl.LOCK_EX)
        fcntl.flock(lock, fcntl.LOCK_EX if alone else fcntl.LOCK_SH)
        fcntl.flock(gate, fcntl.LOCK_UN)
        yield
