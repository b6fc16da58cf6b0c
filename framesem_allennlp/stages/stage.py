"""What the models of all three stages have in common."""

from collections.abc import Sequence
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any, Generic, TypeVar

import torch
from allennlp.common import Lazy, Params
from allennlp.common.checks import ConfigurationError
from allennlp.data import Vocabulary
from allennlp.models import Model
from overrides import overrides

from framesem_allennlp.annotations import Frame, Sentence
from framesem_allennlp.lexical.unit_names import guess_unit, unit_suffix
from framesem_allennlp.lexical.user_words import UserWords
from framesem_allennlp.lexicon import Lexicon, split_unit_name
from framesem_allennlp.scoring.calibration import Calibration
from framesem_allennlp.stages.allocator import reuse_freed_memory
from framesem_allennlp.stages.archived_model import ArchivedModel
from framesem_allennlp.stages.batching import annotate_each_target, annotate_in_batches
from framesem_allennlp.stages.distributed import reaching_all_parameters
from framesem_allennlp.stages.embeddings import UNKNOWN
from framesem_allennlp.stages.metrics import FrameMetrics
from framesem_allennlp.stages.resources import Resources
from framesem_allennlp.stages.sentence_field import LEXICAL_UNITS, TARGET_PATTERNS
from framesem_allennlp.text.windows import annotate_in_windows

TARGETS, FRAMES, ARGUMENTS = STAGES = ("targets", "frames", "arguments")

Scores = TypeVar("Scores")


class Stage(ArchivedModel, Generic[Scores]):
    """A model that adds one layer of annotation. Scoring, loss and decoding stay apart."""

    stage: str
    metric_names: tuple[str, ...]
    pass_per_target = False
    """Whether the encoder reads a sentence once for each target, and not once for all."""
    narrows_rows = True
    """Whether, in a window, such a pass reads only the tokens near its target."""
    tags_in_context = False
    """Whether it knows parts of speech better than the tagger does."""

    def __init__(
        self, vocab: Vocabulary, resources: Lazy[Resources], serialization_dir: str
    ) -> None:
        super().__init__(vocab, serialization_dir=serialization_dir)
        self.resources = resources.construct(serialization_dir=serialization_dir)
        self.lexicon = self.resources.lexicon
        patterns = vocab.get_token_to_index_vocabulary(TARGET_PATTERNS)
        self.index = self.resources.target_index(islice(patterns, UNKNOWN + 1, None))
        self.calibration = Calibration()
        self.words = UserWords()
        self._metrics = FrameMetrics(self.lexicon, self.metric_names)

    def learns_from(self, sentence: Sentence) -> bool:
        """Whether, as a head of the joint model, it has a loss on this gold sentence."""
        return sentence.labelling == "listed" and any(x.frame for x in sentence.frames or ())

    def score(self, sentences: Sequence[Sentence]) -> Scores:
        """Reads only what earlier stages give, never this stage's gold."""
        raise NotImplementedError

    def loss(self, scores: Scores, sentences: Sequence[Sentence]) -> torch.Tensor:
        raise NotImplementedError

    def decode(self, scores: Scores, sentences: Sequence[Sentence]) -> list[Sentence]:
        raise NotImplementedError

    def combine(self, members: Sequence[Scores]) -> Scores:
        """The scores of an ensemble, from those of its members."""
        raise NotImplementedError

    def measure(self, scores: Scores, gold: Sequence[Sentence], found: Sequence[Sentence]) -> None:
        """Adds a batch to any metrics that only this model has."""

    def score_space(self) -> dict[str, object]:
        """What two models must agree on, beside the lexicon, for their scores to line up."""
        return {}

    @overrides(check_signature=False)
    def forward(self, sentences: list[Sentence]) -> dict[str, Any]:
        """The loss on gold sentences. Outside training, also the predictions and the metrics."""
        reuse_freed_memory()
        # A sentence may say only that some words are no targets.
        sentences = [each for each in sentences if each.frames or self.stage == TARGETS]
        if not sentences:
            return {"loss": sum(0 * each.sum() for each in self.parameters()), "predicted": []}
        scores = self.score(sentences)
        output: dict[str, Any] = {
            "loss": reaching_all_parameters(self.loss(scores, sentences), self)
        }
        if not self.training:
            output["predicted"] = self.decode(scores, sentences)
            self._metrics.add(sentences, output["predicted"])
            self.measure(scores, sentences, output["predicted"])
        return output

    @overrides
    def get_metrics(self, reset: bool = False) -> dict[str, float]:
        return self._metrics.get_metric(reset)

    @overrides
    def stages(self) -> dict[str, Any]:
        return {self.stage: self}

    def restrict_to(self, lexicon: Lexicon) -> None:
        """Predicts only what another model's lexicon has, to feed that model's stages."""
        self.lexicon = lexicon

    def use_words(self, words: UserWords) -> None:
        self.words = words
        self.lexicon = words.applied_to(self.lexicon)

    def tags(self, sentence: Sentence) -> tuple[str, ...] | None:
        """Predicted Penn tags, or None if there is no tagger."""
        return self.resources.tags(sentence.tokens)

    def annotate(self, sentences: Sequence[Sentence]) -> list[Sentence]:
        """Adds this stage's layer to any number of sentences of any length."""
        in_batches = annotate_each_target if self.pass_per_target else annotate_in_batches
        with torch.no_grad():
            return annotate_in_windows(partial(in_batches, self._annotate_batch), sentences)

    def name_unit(self, sentence: Sentence, frame: Frame) -> str:
        """The likeliest lexical unit of a target that was given without one."""
        tokens, tags = sentence.tokens, self.resources.tags(sentence.tokens)
        units = self.index.units_of(tokens, frame.target)
        if self.words:
            units += self.words.index.units_of(tokens, frame.target)
        if not units:
            return guess_unit(tokens, tags, frame.target, inflect=self.resources.english)
        suffix = unit_suffix(tags[frame.target[0][0]]) if tags else None
        # The vocabulary is in order of frequency.
        ranks = self.vocab.get_token_to_index_vocabulary(LEXICAL_UNITS)

        def unlikeliness(unit: str) -> tuple[int, ...]:
            frames = self.lexicon.frames_of(unit)
            misses_frame = not frames if frame.frame is None else frame.frame not in frames
            misses_tag = split_unit_name(unit)[1] != suffix
            return misses_frame, misses_tag, ranks.get(unit, len(ranks)), len(unit)

        return min(units, key=unlikeliness)

    def _annotate_batch(self, batch: list[Sentence]) -> list[Sentence]:
        return self.decode(self.score(batch), batch)


def mean_scores(members: Sequence[torch.Tensor]) -> torch.Tensor:
    """The paper adds them. The mean has the same best choice, and keeps probabilities sensible."""
    return torch.stack(list(members)).mean(dim=0)


def build_stage(folder: Path, config: dict[str, Any]) -> Stage:
    """A part of a bundle or an ensemble, without its weights."""
    vocab = Vocabulary.from_files(folder / "vocabulary")
    stage = Model.from_params(Params(config), vocab=vocab, serialization_dir=str(folder))
    if not isinstance(stage, Stage):
        raise ConfigurationError(f"The model in {folder.name!r} is not a stage.")
    return stage
