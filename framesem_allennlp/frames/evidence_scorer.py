"""A bonus for each frame that the lexicon, or anything else, knows for a target's word."""

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np
import torch

from framesem_allennlp.annotations import Sentence
from framesem_allennlp.frames.decoding import FrameColumns
from framesem_allennlp.kernels.backend import on_device
from framesem_allennlp.kernels.linear import CompiledLinear
from framesem_allennlp.lexical.open_units import TAG_OF_SUFFIX
from framesem_allennlp.lexical.sense_evidence import SOURCES, SenseEvidence
from framesem_allennlp.lexical.target_index import TargetIndex
from framesem_allennlp.lexicon import NO_FRAME, Lexicon, split_unit_name
from framesem_allennlp.stages.target_rows import TargetRows

# The columns of a clue. A word's kin are the other units that are spelled as it is.
_TABLE, _NEIGHBOURS, _LISTED_USES, _OPEN_USES, _LISTED, _KIN_LISTED, _KIN_TABLE = range(7)
_COLUMNS = 7
# Each kind of corpus has its own odds of an unlisted sense, and the network is told which it is.
_FULL_TEXT, _EXEMPLAR, _OPEN_TEXT, _OPEN_EXAMPLE, _BY_TABLE = range(5)
_KINDS = 5
_SUFFIXES = tuple(TAG_OF_SUFFIX)
_FEATURES = 3 * _COLUMNS + 3 + _KINDS + len(_SUFFIXES) + 1
_LOG_ODDS_SCALE = 5


class Clues(NamedTuple):
    """One row for each pair of a target and a frame that something speaks for, and for "none"."""

    targets: np.ndarray
    frames: np.ndarray
    """(clues,): the numbers of the pair."""
    values: np.ndarray
    """(clues, columns)"""
    kinds: np.ndarray
    """(targets,): the kind of corpus."""
    traits: np.ndarray
    """(targets, traits): the part of speech, and whether the unit has several words."""


class ClueFinder:
    """Looks words up. It has no weights, so the lexicon may change after training."""

    def __init__(
        self, columns: FrameColumns, lexicon: Lexicon, evidence: SenseEvidence, index: TargetIndex
    ) -> None:
        self._ids = columns.ids | {NO_FRAME: len(columns.ids)}
        self._lexicon, self._evidence, self._index = lexicon, evidence, index

    def __call__(self, rows: TargetRows) -> Clues:
        found = [
            _look_up(self, each.lexical_unit or "", self._index.units_of(text.tokens, each.target))
            for text, each in zip(rows.sentences, rows.frames, strict=True)
        ]
        frames, values, traits = zip(*found, strict=True)
        return Clues(
            np.repeat(np.arange(len(found)), [len(each) for each in frames]),
            np.array([id_ for ids in frames for id_ in ids]),
            np.frombuffer(b"".join(values), np.float32).reshape(-1, _COLUMNS),
            np.array([_kind(sentence) for sentence in rows.sentences]),
            np.frombuffer(b"".join(traits), np.uint8).reshape(len(found), -1).astype(np.float32),
        )


@lru_cache(maxsize=2**15)
def _look_up(
    finder: ClueFinder, unit: str, same_form: Sequence[str]
) -> tuple[list[int], bytes, bytes]:
    """The frames, their clues and the word's traits. Bytes are quicker to join than arrays."""
    values = {NO_FRAME: [0.0] * _COLUMNS}

    def clue(frame: str) -> list[float]:
        return values.setdefault(frame, [0.0] * _COLUMNS)

    for frame, numbers in finder._evidence.frames_of(unit).items():
        clue(frame)[: len(SOURCES)] = numbers
    for frame in finder._lexicon.frames_of(unit):
        clue(frame)[_LISTED] = 1
    lemma, suffix = split_unit_name(unit)
    for kin in sorted({*same_form, *(f"{lemma}.{other}" for other in _SUFFIXES)} - {unit}):
        for frame in finder._lexicon.frames_of(kin):
            clue(frame)[_KIN_LISTED] = 1
        for frame, numbers in finder._evidence.frames_of(kin).items():
            if numbers[_TABLE]:
                clue(frame)[_KIN_TABLE] += numbers[_TABLE]
    known = [frame for frame in values if frame in finder._ids]
    traits = [*(suffix == each for each in _SUFFIXES), " " in lemma]
    table = np.array([values[x] for x in known], dtype=np.float32)
    return [finder._ids[x] for x in known], table.tobytes(), bytes(traits)


def _kind(sentence: Sentence) -> int:
    if sentence.labelling == "table":
        return _BY_TABLE
    if sentence.labelling == "open":
        return _OPEN_TEXT if sentence.has_all_targets else _OPEN_EXAMPLE
    return _FULL_TEXT if sentence.has_all_targets else _EXEMPLAR


def as_if_unseen(clues: Clues, gold: np.ndarray, hiding: float, kept: np.ndarray) -> Clues:
    """The clues of training targets, as those of new text would be.

    A target's own use is taken out of the counts. At random a word loses its entry in the lexicon
    or in the table, and an exemplar loses its own sense, which is how new ones look. A teacher's
    targets are new text already, and are `kept` as they are. Shapes: (targets,)
    """
    values, kinds = clues.values.copy(), clues.kinds[clues.targets]
    is_gold = clues.frames == gold[clues.targets]
    values[is_gold & (kinds == _FULL_TEXT), _LISTED_USES] -= 1
    values[is_gold & np.isin(kinds, (_OPEN_TEXT, _OPEN_EXAMPLE)), _OPEN_USES] -= 1
    word, sense, table = np.random.random((3, len(gold)))[:, clues.targets]
    is_new = word < np.where(kinds == _EXEMPLAR, 3 * hiding, hiding)
    is_new |= is_gold & (kinds == _EXEMPLAR) & (sense < hiding)
    values[np.ix_(is_new, [_LISTED, _LISTED_USES, _OPEN_USES])] = 0
    # Where the table gave the labels it is never wrong, so it is hidden more often.
    values[table < np.where(kinds == _BY_TABLE, 4 * hiding, hiding), _TABLE] = 0
    return clues._replace(values=np.where(kept[clues.targets, None], clues.values, values.clip(0)))


class EvidenceScorer(torch.nn.Module):
    """One small network weighs the clues of every word and frame alike."""

    def __init__(self, hidden_size: int) -> None:
        super().__init__()
        self.layers = torch.nn.Sequential(
            CompiledLinear(_FEATURES, hidden_size),
            torch.nn.ReLU(),
            CompiledLinear(hidden_size, hidden_size),
            torch.nn.ReLU(),
            CompiledLinear(hidden_size, 1),
        )

    def forward(self, clues: Clues, in_context: torch.Tensor) -> torch.Tensor:
        """Adds the bonuses to the scores `in_context`: (targets, frames + 1), with "none" last."""
        is_none = clues.frames == in_context.size(1) - 1
        kept = is_none | clues.values.any(axis=1)
        targets, frames, values = clues.targets[kept], clues.frames[kept], clues.values[kept]
        # Shape: (clues,). How well the context alone speaks for the frame, and for a listed one.
        fit = in_context.detach().float().log_softmax(dim=-1)[targets, frames].cpu().numpy()
        fit = 1 + fit.clip(min=-4 * _LOG_ODDS_SCALE) / (2 * _LOG_ODDS_SCALE)
        # Every target has a clue for "none", so no run is empty.
        firsts = np.searchsorted(targets, np.arange(len(in_context)))
        listed_fit = np.maximum.reduceat(np.where(values[:, _LISTED] > 0, fit, -1), firsts)
        totals = np.add.reduceat(values, firsts)
        features = np.column_stack(
            [
                np.log1p(np.sqrt(values)),
                values / (totals[targets] + 0.5),
                np.log1p(totals)[targets],
                *(is_none[kept], fit, listed_fit[targets]),
                np.eye(_KINDS, dtype=np.float32)[clues.kinds[targets]],
                clues.traits[targets],
            ]
        )

        def tensor(array: np.ndarray) -> torch.Tensor:
            return on_device(array, in_context.device)

        bonuses = _LOG_ODDS_SCALE * self.layers(
            tensor(features.astype(np.float32, copy=False))
        ).squeeze(-1)
        places = tensor(targets), tensor(frames)
        return in_context.index_put(places, bonuses.to(in_context.dtype), accumulate=True)
