"""SEMAFOR's frame identification: one log-linear model, with a latent prototype."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple, Optional

import numpy as np
import torch
from allennlp.common import Lazy
from allennlp.data import Vocabulary
from allennlp.models import Model
from overrides import overrides

from framesem_allennlp.annotations import Frame, Sentence
from framesem_allennlp.frames.decoding import FrameColumns
from framesem_allennlp.kernels.backend import masked
from framesem_allennlp.kernels.hashed_weights import HashedWeights, LabelHashes
from framesem_allennlp.lexical.wordnet import WordNet
from framesem_allennlp.semafor.frame_features import describe_context
from framesem_allennlp.semafor.hashing import hashed, hashed_rows, stacked
from framesem_allennlp.semafor.latent_sum import add_terms
from framesem_allennlp.semafor.metrics import LemmaMetrics
from framesem_allennlp.semafor.parsed_sentence import ParsedSentence
from framesem_allennlp.semafor.prototypes import Links, Prototypes, frame_traits
from framesem_allennlp.semafor.syntactic_stage import SyntacticStage
from framesem_allennlp.stages.archive_format import RESOURCES
from framesem_allennlp.stages.resources import Resources
from framesem_allennlp.stages.sentence_field import LEXICAL_UNITS
from framesem_allennlp.stages.stage import FRAMES, mean_scores
from framesem_allennlp.stages.storing import store_once
from framesem_allennlp.stages.target_rows import TargetRows
from framesem_allennlp.syntax.interface import DependencyParser

_LINK_BITS = 16


class TargetFeatures(NamedTuple):
    general: np.ndarray
    lexical: np.ndarray
    """The hashes of the two parts of its `Context`. (1, features)"""
    links: Links


class PrototypeScores(NamedTuple):
    """The log of the sum over each frame's prototypes. Shapes: (targets, frames)"""

    frames: torch.Tensor
    withheld: torch.Tensor
    """As if the lexicon lacked the target's unit. Only the metrics read it."""


@Model.register("framesem_semafor_frames")
class SemaforFrames(SyntacticStage[PrototypeScores, TargetFeatures]):
    """p(f | t, x) is proportional to the sum, over f's units l, of exp(theta . g(f, l, t, x)).

    # Parameters

    resources : The lexicon and the tagger.
    parser : The source of dependency parses.
    hash_bits : The general and the lexical features each have 2 to this power of weights.
    wordnet : A folder of WordNet's files. By default NLTK's, or else Debian's. Only training
        opens it, and puts a copy in the archive.
    """

    stage = FRAMES
    metric_names = ("frame_accuracy", "frames_exact", "frames_partial")

    def __init__(
        self,
        vocab: Vocabulary,
        serialization_dir: str,
        resources: Lazy[Resources],
        parser: DependencyParser,
        hash_bits: int,
        wordnet: Optional[str] = None,
    ) -> None:
        # First, so that a missing WordNet is reported before a tagger is trained.
        copy = Path(serialization_dir, RESOURCES, "wordnet.json")
        store_once(copy, lambda new: new.write_bytes(WordNet.read(wordnet).to_bytes()))
        super().__init__(vocab, serialization_dir, resources, parser)
        # theta. Its parts differ too much in size to share a table, where they would collide.
        self.link_weights = HashedWeights(_LINK_BITS)
        self.general_weights = HashedWeights(hash_bits)
        self.lexical_weights = HashedWeights(hash_bits)
        self.wordnet = WordNet.from_bytes(copy.read_bytes())
        self._prototypes = Prototypes(self.lexicon, self.wordnet)
        self._columns = FrameColumns(self.lexicon)
        self._names = self._columns.names
        self._frame_hashes = np.array([hashed(name) for name in self._names], dtype=np.int32)
        self._traits = np.array(frame_traits(self.lexicon), dtype=np.int64).reshape(-1, 2)
        seen = vocab.get_token_to_index_vocabulary(LEXICAL_UNITS)
        self._lemma_metrics = LemmaMetrics(self.lexicon, seen)

    @overrides(check_signature=False)
    def describe(self, sentence: ParsedSentence, frames: Sequence[Frame]) -> list[TargetFeatures]:
        contexts = (describe_context(sentence, frame, self.wordnet) for frame in frames)
        return [
            TargetFeatures(
                hashed_rows([context.general]),
                hashed_rows([context.lexical]),
                self._prototypes.links(frame.lexical_unit or ""),
            )
            for frame, context in zip(frames, contexts, strict=True)
        ]

    @overrides(check_signature=False)
    def score(self, sentences: Sequence[Sentence]) -> PrototypeScores:
        targets = self.features(sentences)
        links = [target.links for target in targets]
        # Shapes: (related prototypes,)
        rows = np.repeat(np.arange(len(links)), [len(each.frames) for each in links])
        frames = np.concatenate([each.frames for each in links])
        is_own = np.concatenate([each.is_own for each in links])
        cells = self._tensor(rows * len(self._names) + frames)
        same_unit, others = self._tensor(is_own), self._tensor(~is_own)

        link_features = stacked([x.unrelated_features for x in links] + [x.features for x in links])
        link_scores = self.link_weights(
            link_features, LabelHashes.consecutive(1, len(link_features))
        )
        unrelated, related = link_scores[:, 0].split([2 * len(links), len(rows)])
        lexical = self.lexical_weights(
            stacked([target.lexical for target in targets])[rows[is_own]],
            LabelHashes.one_each(self._frame_hashes[frames[is_own]]),
        )[:, 0]

        # Shape: (targets, 2, frames). The blank prototype keeps each frame's sum above zero.
        counts = self._tensor(np.stack([each.unrelated_counts for each in links]))
        totals = (unrelated.view(-1, 2, 1) + counts.log()).logsumexp(dim=1)
        withheld = add_terms(totals.flatten(), related[others], cells[others])
        whole = add_terms(withheld, related[same_unit] + lexical, cells[same_unit])
        # What all of a frame's prototypes have in common comes out of the sum.
        general = self._score_general(stacked([target.general for target in targets]))
        return PrototypeScores(*(general + x.view_as(general) for x in (whole, withheld)))

    @overrides(check_signature=False)
    def loss(self, scores: PrototypeScores, sentences: Sequence[Sentence]) -> torch.Tensor:
        """The conditional likelihood over all frames, summed over the targets."""
        names = [frame.frame or "" for each in sentences for frame in each.frames or ()]
        gold = self._tensor(np.array([self._columns.ids[name] for name in names]))
        return torch.nn.functional.cross_entropy(scores.frames, gold, reduction="sum")

    @overrides(check_signature=False)
    def decode(self, scores: PrototypeScores, sentences: Sequence[Sentence]) -> list[Sentence]:
        """The best of the unit's own frames, or of all if the lexicon lacks the unit."""
        listed = self._columns.listed(TargetRows(sentences).frames, self.lexicon)
        return self._with_best_frames(masked(scores.frames, ~listed), sentences)

    @overrides(check_signature=False)
    def combine(self, members: Sequence[PrototypeScores]) -> PrototypeScores:
        return PrototypeScores(*map(mean_scores, zip(*members, strict=True)))

    @overrides(check_signature=False)
    def measure(
        self, scores: PrototypeScores, gold: Sequence[Sentence], found: Sequence[Sentence]
    ) -> None:
        self._lemma_metrics.add(gold, found, self._with_best_frames(scores.withheld, gold))

    @overrides
    def get_metrics(self, reset: bool = False) -> dict[str, float]:
        return super().get_metrics(reset) | self._lemma_metrics.get_metric(reset)

    def _score_general(self, features: np.ndarray) -> torch.Tensor:
        """(targets, frames). A feature has a weight for each frame, and for each shared trait."""
        frame_count, trait_count = len(self._names), self._traits[:, 1].max(initial=-1) + 1
        labels = LabelHashes.consecutive(frame_count + trait_count, len(features))
        sums = self.general_weights(features, labels)
        frames, traits = self._tensor(self._traits).unbind(dim=1)
        # Transposed, so that each index moves a whole row.
        by_label = sums.T.contiguous()
        return by_label[:frame_count].index_add(0, frames, by_label[frame_count + traits]).T

    def _with_best_frames(
        self, scores: torch.Tensor, sentences: Sequence[Sentence]
    ) -> list[Sentence]:
        rows = TargetRows(sentences)
        return rows.with_frames(self._columns.best(rows.frames, scores, self.calibration))

    def _tensor(self, array: np.ndarray) -> torch.Tensor:
        return torch.from_numpy(array).to(self.link_weights.vector.device)
