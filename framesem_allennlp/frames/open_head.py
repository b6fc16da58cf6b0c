"""A frame head for which the lexicon is a bonus and not a mask, and which can say "none"."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import lru_cache
from typing import Any, NamedTuple, Optional

import numpy as np
import torch
from allennlp.common.checks import ConfigurationError
from overrides import overrides
from torch.nn.functional import cross_entropy

from framesem_allennlp.annotations import Frame, Labelling, Sentence, replace
from framesem_allennlp.encoders.dropout import ByteDropout
from framesem_allennlp.encoders.shared_parts import Shared
from framesem_allennlp.encoders.standardizer import Standardizer
from framesem_allennlp.frames.decoding import FrameColumns
from framesem_allennlp.frames.evidence_scorer import ClueFinder, EvidenceScorer, as_if_unseen
from framesem_allennlp.frames.joint_head import FrameHead
from framesem_allennlp.kernels.backend import full_precision, masked, on_device
from framesem_allennlp.kernels.fixed_weights import once
from framesem_allennlp.kernels.linear import CompiledLinear, compiled_linear
from framesem_allennlp.lexical.open_units import TAG_OF_SUFFIX
from framesem_allennlp.lexical.user_words import UserWords
from framesem_allennlp.lexicon import NO_FRAME, Lexicon, split_unit_name
from framesem_allennlp.scoring.calibration import Calibration
from framesem_allennlp.stages.embeddings import UNKNOWN
from framesem_allennlp.stages.target_rows import TargetRows
from framesem_allennlp.stages.taught import TaughtSentence

_SENSES = ("listed", "new_sense", "new_word")
_EVIDENCE_SIZE = 64
_CONVENTION_WEIGHT = 0.4


class OpenScores(NamedTuple):
    rows: TargetRows
    by_convention: Callable[[], torch.Tensor]
    """As FrameNet's own annotation would have it, which is not always needed. (targets, frames)"""
    in_context: torch.Tensor
    """(targets, frames + 1), with "none" last."""
    frames: torch.Tensor
    """The same, with the bonuses for what is known of the word."""


@FrameHead.register("open_frames")
class OpenFrameHead(FrameHead):
    """A frame's score is its fit to the context, plus a bonus if it is known for the word.

    No weight belongs to a lexical unit. Two layers read the target. One learns from FrameNet
    alone, and chooses among the listed frames where its convention is wanted. The other learns
    from all the data what to add to that.

    # Parameters

    hidden_size : Of the first, over the encoder's last states, as in `listed_frames`.
    sense_size : Of the second, over all the states that the encoder gives.
    dropout : On those states, and on both layers.
    hiding : How often training hides what is known of a word.
    table_weight : Of the loss on targets that a table of senses labelled. Others have 1.
    temperature : Divides the scores in parsing. Training data is easier than new text.
    listed_bonus : Is then added to the score of each frame that lists the word's lemma.
    verb_thresholds, other_thresholds : A predicted target gets no frame unless it is this likely
        to have a `listed` sense, or else the `new_sense` or the frame of a `new_word` that is best.
    calibration : The slope and intercept, in log odds, for `listed` and for `unlisted` frames.
    """

    def __init__(
        self,
        shared: Shared,
        hidden_size: int,
        sense_size: int,
        dropout: float = 0.0,
        hiding: float = 0.1,
        table_weight: float = 1.0,
        temperature: float = 1.0,
        listed_bonus: float = 0.0,
        verb_thresholds: Optional[dict[str, float]] = None,
        other_thresholds: Optional[dict[str, float]] = None,
        calibration: Optional[dict[str, list[float]]] = None,
    ) -> None:
        super().__init__(shared.vocab, shared.resources, shared.folder)
        self._share(shared)
        self._hiding, self._table_weight = hiding, table_weight
        self._temperature, self._listed_bonus = temperature, listed_bonus
        self._verb_thresholds = _by_name(verb_thresholds, _SENSES, 0.0)
        self._other_thresholds = _by_name(other_thresholds, _SENSES, 0.0)
        lines = _by_name(calibration, ("listed", "unlisted"), ())
        self.open_calibration = {name: Calibration(*line) for name, line in lines.items()}
        self._columns = FrameColumns(self.lexicon)
        self._none = len(self._columns.names)
        self._ids = {NO_FRAME: self._none} | self._columns.ids
        self._find_clues = self._clue_finder()

        self.from_target = CompiledLinear(2 * shared.encoder.size, hidden_size)
        self.output = CompiledLinear(hidden_size, shared.labels.frame_size)
        self.standardize = Standardizer(shared.encoder.full_size)
        self.sense = CompiledLinear(shared.encoder.full_size, sense_size)
        self.sense_to_label = CompiledLinear(sense_size, shared.labels.frame_size, bias=False)
        self.sense_to_frames = torch.nn.Linear(sense_size, self._none + 1)
        torch.nn.init.zeros_(self.sense_to_label.weight)
        torch.nn.init.zeros_(self.sense_to_frames.weight)
        self.evidence = EvidenceScorer(_EVIDENCE_SIZE)
        self.dropout = ByteDropout(dropout)
        self.register_load_state_dict_pre_hook(_from_listed_head)

    @overrides
    def learns_from(self, sentence: Sentence) -> bool:
        return any(frame.frame for frame in sentence.frames or ())

    @overrides
    def use_words(self, words: UserWords) -> None:
        super().use_words(words)
        self._find_clues = self._clue_finder()

    @overrides(check_signature=False)
    def score(self, sentences: Sequence[Sentence]) -> OpenScores:
        rows = TargetRows(sentences)
        # Shape: (targets, 2, full_size). The first and the last token of each.
        ends = self._shared.encoder.at(
            sentences, rows.sentence_numbers[:, None], rows.extents - [0, 1]
        )
        last_states = ends[..., : self._shared.encoder.size].flatten(1)
        hidden = self.dropout(self.from_target(last_states).relu())
        sense = self.dropout(self.sense(self.dropout(self.standardize(ends.mean(dim=1)))).relu())
        vectors, to_frames = once((self, "frames"), self._frame_weights)
        convention = self.output(hidden)
        label = _CONVENTION_WEIGHT * convention.detach() + self.sense_to_label(sense)
        in_context = compiled_linear(
            torch.cat([label, sense], dim=-1), to_frames, self.sense_to_frames.bias
        )

        clues = self._find_clues(rows)
        if self.training:
            is_taught = np.array([isinstance(x, TaughtSentence) for x in rows.sentences])
            clues = as_if_unseen(clues, self._gold(rows.frames), self._hiding, kept=is_taught)
        taught = self._shared.lessons.on_frames
        frames = taught(self.evidence(clues, in_context), sentences, rows, self._temperature)

        def by_convention() -> torch.Tensor:
            return full_precision(taught(compiled_linear(convention, vectors), sentences, rows))

        return OpenScores(rows, by_convention, full_precision(in_context), full_precision(frames))

    @overrides(check_signature=False)
    def loss(self, scores: OpenScores, sentences: Sequence[Sentence]) -> torch.Tensor:
        """Among all frames, with and without the clues. FrameNet's text, or a teacher, also
        teaches FrameNet's own choice, among the listed frames.
        """
        rows, by_convention, in_context, frames = scores
        # Shapes: (labels,). A teacher gives a target several labels, each with its probability.
        labels = [
            (row, self._ids[name], chance * self._weight_of(sentence))
            for row, (sentence, frame) in enumerate(zip(rows.sentences, rows.frames, strict=True))
            for name, chance in _chances_of(sentence, frame).items()
        ]
        numbers, ids, weights = map(np.array, zip(*labels, strict=True))
        likelihood = sum(x.log_softmax(dim=-1)[numbers, ids] for x in (frames, in_context)) / 2
        total = -(likelihood * frames.new_tensor(weights)).sum()

        conventional = map(_by_convention, rows.sentences, rows.frames)
        listed = {row: frame for row, frame in enumerate(conventional) if frame is not None}
        gold = self._gold(listed.values())
        allowed = self._columns.listed(list(listed.values()), self.lexicon)
        # Annotators sometimes give a unit a frame that the lexicon does not list for it.
        allowed[np.arange(len(gold)), gold] = True
        among_all, answers = by_convention()[list(listed)], on_device(gold, frames.device)
        for choice in (among_all, masked(among_all, ~allowed)):
            total = total + cross_entropy(choice, answers, reduction="sum")
        return total / len(rows.frames)

    @overrides(check_signature=False)
    def decode(self, scores: OpenScores, sentences: Sequence[Sentence]) -> list[Sentence]:
        rows = scores.rows
        is_listed = [
            sentence.labelling == "listed" or target.lexical_unit in self.words.added
            for sentence, target in zip(rows.sentences, rows.frames, strict=True)
        ]
        by_lexicon = by_context = rows.frames
        if any(is_listed):
            odds = self.odds(scores, "listed")
            by_lexicon = list(self._columns.best(rows.frames, odds, self.calibration))
        if not all(is_listed):
            by_context = self._open_choices(scores)
        pairs = zip(by_context, by_lexicon, strict=True)
        chosen = (pair[which] for pair, which in zip(pairs, is_listed, strict=True))
        return self._with_taught_senses(chosen, scores, sentences)

    @overrides(check_signature=False)
    def fits(self, scores: OpenScores) -> torch.Tensor:
        return scores.in_context

    @overrides
    def _keeps_to_lexicon(self, sentence: Sentence) -> bool:
        return sentence.labelling == "listed"

    def odds(self, scores: OpenScores, labelling: Labelling) -> torch.Tensor:
        """The log odds by which `decode` chooses: (targets, frames), and by default "none" too."""
        rows, by_convention, _, frames = scores
        if labelling == "listed":
            return masked(by_convention(), ~self._columns.listed(rows.frames, self.lexicon))
        return self._open_odds(frames, self._lists_lemma(rows.frames))

    def _open_odds(self, frames: torch.Tensor, lists: np.ndarray) -> torch.Tensor:
        odds = frames / self._temperature
        odds[lists[0], lists[1]] += self._listed_bonus
        return odds

    def _open_choices(self, scores: OpenScores) -> list[Frame]:
        targets = scores.rows.frames
        numbers, columns = lists = self._lists_lemma(targets)
        chances = self._open_odds(scores.frames, lists).softmax(dim=-1).numpy(force=True)
        # "None" is a frame's rival in the softmax, but only the thresholds choose it, unless
        # release 0.2.0 taught it for the word.
        taught = self._shared.lessons.with_none
        refused = [
            row
            for row, target in enumerate(targets if taught else ())
            if target.lexical_unit in taught and target.score is not None
            if chances[row].argmax() == self._none
        ]
        chances[:, self._none] = -1
        ids = chances.argmax(axis=-1)
        best = chances[np.arange(len(ids)), ids]
        listed = np.bincount(numbers, chances[numbers, columns], minlength=len(ids))
        found = list(map(self._open_choice, targets, ids.tolist(), best.tolist(), listed.tolist()))
        for row in refused:
            found[row] = targets[row]
        return found

    def _open_choice(self, target: Frame, id_: int, chance: float, listed_chance: float) -> Frame:
        """A target that the user gave has no score, and always gets a frame."""
        name, unit = self._columns.names[id_], target.lexical_unit or ""
        listed = self.lexicon.frames_of(unit)
        sense = "listed" if name in listed else "new_sense" if listed else "new_word"
        thresholds = self._verb_thresholds if unit.endswith(".v") else self._other_thresholds
        # To waver between two listed frames is no reason to give neither.
        certainty, threshold = listed_chance if sense == "listed" else chance, thresholds[sense]
        if sense == "new_sense" and " " in unit:
            # FrameNet lists few of a phrase's senses, so that a new one is no surprise.
            certainty, threshold = chance + listed_chance, thresholds["new_word"]
        if target.score is not None and certainty < threshold:
            return target
        calibration = self.open_calibration["listed" if sense == "listed" else "unlisted"]
        score = calibration(chance * (target.score or 1))
        return replace(
            target, frame=name, arguments=(), score=score, unlisted_sense=sense == "new_sense"
        )

    def _lists_lemma(self, targets: Sequence[Frame]) -> np.ndarray:
        """(2, pairs): each target's number, beside the column of each frame that lists it."""
        found = [_listing(self._columns, self.lexicon, x.lexical_unit or "") for x in targets]
        numbers = np.arange(len(found)).repeat(list(map(len, found)))
        return np.array([numbers, [id_ for ids in found for id_ in ids]], dtype=np.int64)

    def _frame_weights(self) -> tuple[torch.Tensor, torch.Tensor]:
        """The frames' vectors, and beside them and a zero for "none", each one's own weights.

        Frames that are rare in training borrow from their relatives through those vectors.
        """
        vectors = self._shared.labels.all_frames()
        with_none = torch.nn.functional.pad(vectors, (0, 0, 0, 1))
        return vectors, torch.cat([with_none, self.sense_to_frames.weight], dim=-1)

    def _gold(self, frames: Iterable[Frame]) -> np.ndarray:
        return np.array([self._ids[frame.frame or ""] for frame in frames], dtype=np.int64)

    def _weight_of(self, sentence: Sentence) -> float:
        return self._table_weight if sentence.labelling == "table" else 1

    def _clue_finder(self) -> ClueFinder:
        return ClueFinder(self._columns, self.lexicon, self.resources.sense_evidence, self.index)


@lru_cache(maxsize=2**15)
def _listing(columns: FrameColumns, lexicon: Lexicon, unit: str) -> frozenset[int]:
    """The unit's frames, or else those of its other parts of speech."""
    kin = (f"{split_unit_name(unit)[0]}.{suffix}" for suffix in TAG_OF_SUFFIX)
    names = lexicon.frames_of(unit) or [x for y in kin for x in lexicon.frames_of(y)]
    return frozenset(columns.ids_of(names))


def _chances_of(sentence: Sentence, frame: Frame) -> Mapping[str, float]:
    if isinstance(sentence, TaughtSentence):
        return sentence.chances[frame.target]
    return {frame.frame or "": 1}


def _by_convention(sentence: Sentence, frame: Frame) -> Frame | None:
    """The gold frame of the target by FrameNet's convention, if that is known."""
    if isinstance(sentence, TaughtSentence):
        return next((each for each in sentence.listed if each.target == frame.target), None)
    return frame if sentence.labelling == "listed" else None


def _by_name(given: dict[str, Any] | None, names: Sequence[str], default: Any) -> dict[str, Any]:
    if unknown := sorted((given or {}).keys() - names):
        raise ConfigurationError(f"{unknown[0]!r} is not one of {', '.join(names)}.")
    return dict.fromkeys(names, default) | (given or {})


def _from_listed_head(_: OpenFrameHead, state: dict[str, Any], prefix: str, *__: object) -> None:
    """Starts from the scores that `listed_frames` gives a unit which it does not know."""
    if f"{prefix}units.weight" in state:
        unknown = state.pop(f"{prefix}units.weight")[UNKNOWN].float()
        shift = state.pop(f"{prefix}from_unit.weight").float() @ unknown
        state[f"{prefix}from_target.bias"] = state[f"{prefix}from_target.bias"].float() + shift
