"""Checks a CRFsuite model. Its C code follows every offset and id in one without a check.

The layout is that of CRFsuite's `crf1d_model.c` and `cqdb.c`. All numbers have four bytes.
"""

import numpy as np

_MOST_LABELS = 10_000  # CRFsuite counts the pairs of labels in a C int.
_CHUNK_HEADER, _FEATURE_SIZE, _LABEL_IN_FEATURE = 12, 20, 8
_HASH_TABLES = 256


def check_model(model: bytes) -> None:
    """Raises ValueError if tagging with it would read or write outside its tables."""
    _require(model[:4] == b"lCRF" and 48 <= len(model) < 2**31)
    numbers = _Numbers(model)
    labels, attributes, features_at, *tables_at = numbers.run(20, 7).tolist()
    _require(0 < labels <= _MOST_LABELS)
    for count, names_at, lists_at in zip(
        (labels, attributes), tables_at[:2], tables_at[2:], strict=True
    ):
        _check_names(numbers, names_at, count)
        # Each label and attribute has a list of features, which starts with its length.
        starts = numbers.run(lists_at + _CHUNK_HEADER, count)
        features = numbers.runs(starts + 4, numbers.at(starts))
        places = features_at + _CHUNK_HEADER + _FEATURE_SIZE * features
        numbers.at(places + _FEATURE_SIZE - 4)
        _require(numbers.at(places + _LABEL_IN_FEATURE) < labels)


def _check_names(numbers: "_Numbers", start: int, count: int) -> None:
    """Hash tables from names to ids, and an array from ids to names."""
    magic, size, _, byte_order, ids, array_at = numbers.run(start, 6).tolist()
    _require(magic == int.from_bytes(b"CQDB", "little") and byte_order == 0x62445371)
    numbers.at(np.array([start + size - 4]))
    tables_at, buckets = numbers.run(start + 24, 2 * _HASH_TABLES).reshape(-1, 2).T
    _require(ids == count == (buckets // 2).sum() and (array_at > 0 or count == 0))
    _require((tables_at > 0) | (buckets == 0))
    records = numbers.runs(start + tables_at, 2 * buckets)[1::2]
    # A search goes on until it meets an empty bucket.
    table_of = np.repeat(np.arange(_HASH_TABLES), buckets)
    _require((np.bincount(table_of[records == 0], minlength=_HASH_TABLES) > 0) | (buckets == 0))
    by_id = numbers.run(start + array_at, count)
    _require(by_id > 0)
    # A record is an id, a length and a name. Python ends all bytes with the zero that ends a name.
    records = start + np.concatenate([records[records > 0], by_id])
    numbers.at(records + 4)
    _require(numbers.at(records) < count)


class _Numbers:
    """Reads at any byte of the model, and raises ValueError past its end."""

    def __init__(self, model: bytes) -> None:
        self._from_byte = np.ndarray((len(model) - 3,), "<u4", model, strides=(1,))

    def at(self, places: np.ndarray) -> np.ndarray:
        _require((places >= 0) & (places < len(self._from_byte)))
        return self._from_byte[places].astype(np.int64)

    def run(self, start: int, length: int) -> np.ndarray:
        return self.runs(np.array([start]), np.array([length]))

    def runs(self, starts: np.ndarray, lengths: np.ndarray) -> np.ndarray:
        """One after another."""
        _require(4 * lengths.sum() <= len(self._from_byte))
        before = lengths.cumsum() - lengths
        return self.at(np.repeat(starts - 4 * before, lengths) + 4 * np.arange(lengths.sum()))


def _require(condition: bool | np.ndarray) -> None:
    if not np.all(condition):
        raise ValueError("it is not a sound CRFsuite model")
