"""Keeps what is computed from weights alone, while a caller promises not to change them."""

from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any, TypeVar

Kept = TypeVar("Kept")

_kept: ContextVar[dict[Hashable, Any] | None] = ContextVar("kept", default=None)


@contextmanager
def fixed_weights(kept: dict[Hashable, Any]) -> Iterator[None]:
    """Inside, no weight changes and no gradient is needed. Pass the same dict each time."""
    token = _kept.set(kept)
    try:
        yield
    finally:
        _kept.reset(token)


def once(key: Hashable, compute: Callable[[], Kept]) -> Kept:
    """Inside `fixed_weights`, computes only the first time. The key names a module and a use."""
    kept = _kept.get()
    if kept is None:
        return compute()
    if key not in kept:
        kept[key] = compute()
    return kept[key]


def are_weights_fixed() -> bool:
    return _kept.get() is not None
