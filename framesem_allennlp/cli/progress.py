"""Shows how far a long run has come, on standard error, if that is a terminal."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import TypeVar

from tqdm import tqdm

DELAY_SECONDS = 2.0

_Item = TypeVar("_Item")


@contextmanager
def progress(
    items: Iterable[_Item], share_read: Callable[[], float | None], *, show: bool = True
) -> Iterator[Iterator[_Item]]:
    """Counts the items. Where the share of the input that is read is known, shows that too."""
    measured = share_read() is not None
    bar = tqdm(
        total=1.0 if measured else None,
        unit=" texts",
        bar_format="{percentage:3.0f}%|{bar}| {desc} [{elapsed}<{remaining}]" if measured else None,
        smoothing=0,
        miniters=0,
        delay=DELAY_SECONDS,
        leave=False,
        disable=None if show else True,
    )

    def counted() -> Iterator[_Item]:
        for count, item in enumerate(items, 1):
            if measured and not bar.disable:
                bar.set_description_str(f"{count:,} texts", refresh=False)
                bar.update((share_read() or 0.0) - bar.n)
            else:
                bar.update()
            yield item

    with bar:
        yield counted()
