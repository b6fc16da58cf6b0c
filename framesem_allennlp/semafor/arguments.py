"""SEMAFOR's argument identification: one log-linear model, in which each role picks a span."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import torch
from allennlp.common import Lazy
from allennlp.data import Vocabulary
from allennlp.models import Model
from overrides import overrides

from framesem_allennlp.annotations import Argument, Frame, Sentence, Span
from framesem_allennlp.errors import ArchiveError
from framesem_allennlp.kernels.backend import MASKED
from framesem_allennlp.kernels.hashed_weights import HashedWeights, LabelHashes
from framesem_allennlp.semafor.argument_features import (
    Choices,
    describe_choices,
    role_hashes,
)
from framesem_allennlp.semafor.hashing import stacked
from framesem_allennlp.semafor.metrics import CandidateRecall
from framesem_allennlp.semafor.parsed_sentence import ParsedSentence
from framesem_allennlp.semafor.role_assignment import Option
from framesem_allennlp.semafor.role_decoder import IndependentDecoder, JointDecoder, RoleDecoder
from framesem_allennlp.semafor.syntactic_stage import SyntacticStage
from framesem_allennlp.stages.metrics import FrameMetrics
from framesem_allennlp.stages.resources import Resources
from framesem_allennlp.stages.stage import ARGUMENTS, mean_scores
from framesem_allennlp.syntax.interface import DependencyParser

_EMPTY = 0
_NO_SUCH_ROLE = -1
_COMPARED = {"independent": IndependentDecoder(), "joint": JointDecoder()}


class RoleScores(NamedTuple):
    spans: list[list[Span]]
    """The candidates of each target."""
    choices: torch.Tensor
    """psi . h, first for no span and then for each candidate. (targets, 1 + candidates, roles)"""


@Model.register("framesem_semafor_arguments")
class SemaforArguments(SyntacticStage[RoleScores, Choices]):
    """p(r -> s | f, t, x) is proportional to exp(psi . h(r, s, f, t, x)). s may be no span.

    # Parameters

    resources : The lexicon and the tagger.
    parser : The source of dependency parses.
    hash_bits : There are 2 to this power of weights.
    decoder : `joint` or `independent`. The weights do not depend on it.
    empty_penalty : Decoding takes it from the score of an empty role, to favour recall.
    """

    stage = ARGUMENTS
    metric_names = ("arguments", "arguments_strict", "spans")

    def __init__(
        self,
        vocab: Vocabulary,
        serialization_dir: str,
        resources: Lazy[Resources],
        parser: DependencyParser,
        hash_bits: int,
        decoder: RoleDecoder,
        empty_penalty: float = 0.0,
    ) -> None:
        super().__init__(vocab, serialization_dir, resources, parser)
        self.weights = HashedWeights(hash_bits)
        self._role_hashes = role_hashes(self.lexicon)
        self._decoder = decoder
        self._empty_penalty = empty_penalty
        self._ceiling = CandidateRecall(self.lexicon)
        self._by_decoder = {name: FrameMetrics(self.lexicon, ["arguments"]) for name in _COMPARED}

    @overrides(check_signature=False)
    def describe(self, sentence: ParsedSentence, frames: Sequence[Frame]) -> list[Choices]:
        return describe_choices(sentence, frames)

    @overrides(check_signature=False)
    def score(self, sentences: Sequence[Sentence]) -> RoleScores:
        targets = self.features(sentences)
        sizes = np.array([len(each.features) for each in targets])
        roles = [self._role_hashes[frame.frame or ""] for frame in _frames(sentences)]
        # Shape: (the choices of all targets, roles)
        sums = self.weights(stacked([x.features for x in targets]), LabelHashes.of(roles, sizes))
        choices = sums.new_full((len(targets), sizes.max(), sums.size(1)), MASKED)
        choices[np.nonzero(np.arange(sizes.max()) < sizes[:, None])] = sums
        return RoleScores([each.spans for each in targets], choices)

    @overrides(check_signature=False)
    def loss(self, scores: RoleScores, sentences: Sequence[Sentence]) -> torch.Tensor:
        """The conditional likelihood, summed over roles.

        A role whose gold argument is no candidate should stay empty, since any span is wrong.
        """
        gold = np.full((len(scores.spans), scores.choices.size(2)), _NO_SUCH_ROLE)
        for row, (frame, spans) in enumerate(zip(_frames(sentences), scores.spans, strict=True)):
            filled = {x.role: x.spans[0] for x in frame.arguments if len(x.spans) == 1}
            for column, role in enumerate(self.lexicon.frame(frame.frame or "").roles):
                span = filled.get(role.name)
                gold[row, column] = 1 + spans.index(span) if span and span in spans else _EMPTY
        return torch.nn.functional.cross_entropy(
            scores.choices,
            torch.from_numpy(gold).to(scores.choices.device),
            ignore_index=_NO_SUCH_ROLE,
            reduction="sum",
        )

    @overrides(check_signature=False)
    def decode(self, scores: RoleScores, sentences: Sequence[Sentence]) -> list[Sentence]:
        return self._decode_with(self._decoder, scores, sentences)

    @overrides(check_signature=False)
    def combine(self, members: Sequence[RoleScores]) -> RoleScores:
        if any(each.spans != members[0].spans for each in members):
            raise ArchiveError(
                "The members of this ensemble parse a sentence differently, so their candidates "
                "differ. Train them all with one `dependency_parser`."
            )
        return members[0]._replace(choices=mean_scores([each.choices for each in members]))

    @overrides
    def score_space(self) -> dict[str, object]:
        return {"dependency parser": self.parser.name}

    @overrides(check_signature=False)
    def measure(
        self, scores: RoleScores, gold: Sequence[Sentence], found: Sequence[Sentence]
    ) -> None:
        self._ceiling.add(gold, scores.spans)
        for name, decoder in _COMPARED.items():
            self._by_decoder[name].add(gold, self._decode_with(decoder, scores, gold))

    @overrides
    def get_metrics(self, reset: bool = False) -> dict[str, float]:
        metrics = super().get_metrics(reset) | self._ceiling.get_metric(reset)
        for name, measured in self._by_decoder.items():
            metrics |= {f"{name}_{key}": value for key, value in measured.get_metric(reset).items()}
        return metrics

    def _decode_with(
        self, decoder: RoleDecoder, scores: RoleScores, sentences: Sequence[Sentence]
    ) -> list[Sentence]:
        log_chances = scores.choices.detach().log_softmax(dim=1).cpu().numpy()
        targets = zip(scores.spans, log_chances, strict=True)

        def filled(frame: Frame) -> Frame:
            return replace(frame, arguments=self._arguments(decoder, frame, *next(targets)))

        return [replace(x, frames=tuple(map(filled, x.frames or ()))) for x in sentences]

    def _arguments(
        self, decoder: RoleDecoder, frame: Frame, spans: list[Span], log_chances: np.ndarray
    ) -> tuple[Argument, ...]:
        """`log_chances` has the shape (1 + candidates, roles), with padding."""
        roles = self.lexicon.frame(frame.frame or "").roles
        of_spans = log_chances[1 : 1 + len(spans), : len(roles)]
        gains = of_spans - log_chances[_EMPTY, : len(roles)] + self._empty_penalty
        log_chance_of = {
            Option(role, *spans[row], float(gains[row, role])): of_spans[row, role]
            for row, role in np.argwhere(gains > 0).tolist()
        }
        return tuple(
            Argument(
                role=roles[option.role].name,
                spans=((option.start, option.end),),
                core=roles[option.role].core,
                score=self.calibration(float(np.exp(log_chance_of[option]))),
            )
            for option in sorted(decoder(list(log_chance_of)), key=lambda x: x.start)
        )


def _frames(sentences: Sequence[Sentence]) -> list[Frame]:
    return [frame for sentence in sentences for frame in sentence.frames or ()]
