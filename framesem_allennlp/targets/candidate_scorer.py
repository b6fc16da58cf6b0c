"""The score of a run of tokens as a target of one lexical unit."""

from collections.abc import Sequence

import numpy as np
import torch
from allennlp.common import FromParams

from framesem_allennlp.annotations import positions
from framesem_allennlp.kernels.backend import on_device
from framesem_allennlp.kernels.linear import CompiledLinear
from framesem_allennlp.kernels.rows import take
from framesem_allennlp.lexical.target_index import Candidate
from framesem_allennlp.lexicon import Lexicon, split_unit_name

_FRAMES_PER_UNIT = 4
_GAP_BINS = 4


class CandidateScorer(torch.nn.Module, FromParams):
    """A unit is its own vector, its part of speech and its frames.

    Most units never occur in full text. Their own vectors start at zero and stay there, and
    `unit_dropout` teaches the model to judge such units by the rest.
    """

    def __init__(
        self,
        lexicon: Lexicon,
        token_size: int,
        unit_size: int,
        hidden_size: int,
        unit_dropout: float = 0.0,
        dropout: float = 0.0,
    ) -> None:
        super().__init__()
        units = sorted({u.name for frame in lexicon.frames.values() for u in frame.lexical_units})
        suffixes = sorted({split_unit_name(unit)[1] for unit in units})
        # In each table, 0 stands for none.
        self._unit_ids = {unit: id_ for id_, unit in enumerate(units, start=1)}
        suffix_ids = {suffix: id_ for id_, suffix in enumerate(suffixes, start=1)}
        frame_ids = {frame: id_ for id_, frame in enumerate(lexicon.frames, start=1)}
        self._suffix_of = np.array([0, *(suffix_ids[split_unit_name(u)[1]] for u in units)])
        self._frames_of = np.zeros((1 + len(units), _FRAMES_PER_UNIT), dtype=np.int64)
        for unit, id_ in self._unit_ids.items():
            listed = lexicon.frames_of(unit)[:_FRAMES_PER_UNIT]
            self._frames_of[id_, : len(listed)] = [frame_ids[frame] for frame in listed]
        self._unit_dropout = unit_dropout

        self.units = torch.nn.Embedding(1 + len(units), unit_size)
        self.frames = torch.nn.EmbeddingBag(1 + len(frame_ids), unit_size, padding_idx=0)
        torch.nn.init.zeros_(self.units.weight)
        torch.nn.init.zeros_(self.frames.weight)
        self.suffixes = torch.nn.Embedding(1 + len(suffixes), unit_size)
        self.shapes = torch.nn.Embedding(2 * (1 + _GAP_BINS), unit_size)
        self.hidden = CompiledLinear(2 * token_size + 4 * unit_size, hidden_size)
        self.dropout = torch.nn.Dropout(dropout)
        self.output = CompiledLinear(hidden_size, 1)

    def forward(
        self, tokens: torch.Tensor, candidates: Sequence[Sequence[Candidate]]
    ) -> torch.Tensor:
        """From the tokens (sentences, tokens, size), one score for each sentence's candidates."""
        flat = [each for in_sentence in candidates for each in in_sentence]
        offsets = tokens.size(1) * np.arange(len(candidates)).repeat(list(map(len, candidates)))
        columns = (
            [target[0][0] for target, _ in flat],
            [target[-1][1] - 1 for target, _ in flat],
            [self._unit_ids.get(unit, 0) for _, unit in flat],
            [shape for in_sentence in candidates for shape in _shapes(in_sentence)],
        )
        first, last, units, shapes = np.array(columns, dtype=np.int64)

        def tensor(ids: np.ndarray) -> torch.Tensor:
            return on_device(ids, tokens.device)

        unit_vectors = self.units(tensor(units))
        if self.training:
            kept = torch.rand(len(units), 1, device=tokens.device) >= self._unit_dropout
            unit_vectors = unit_vectors * kept
        features = [
            take(tokens.flatten(0, 1), offsets + first),
            take(tokens.flatten(0, 1), offsets + last),
            unit_vectors,
            self.frames(tensor(self._frames_of[units])),
            self.suffixes(tensor(self._suffix_of[units])),
            self.shapes(tensor(shapes)),
        ]
        hidden = self.hidden(torch.cat(features, dim=-1)).relu()
        return self.output(self.dropout(hidden)).squeeze(-1)


def _shapes(candidates: Sequence[Candidate]) -> list[int]:
    """One word or several, how wide a gap, and whether a longer candidate shares a word."""
    phrases = {
        target: positions(target) for target, _ in candidates if target[0][0] + 1 < target[-1][1]
    }
    if not phrases:
        return [0] * len(candidates)
    longest: dict[int, int] = {}
    for places in sorted(phrases.values(), key=len):
        longest |= dict.fromkeys(places, len(places))

    def shape(places: list[int]) -> int:
        gap = places[-1] + 1 - places[0] - len(places)
        is_outdone = any(longest[place] > len(places) for place in places)
        return 2 * (1 + min(gap, _GAP_BINS - 1)) + is_outdone

    return [shape(phrases[x]) if x in phrases else x[0][0] in longest for x, _ in candidates]
