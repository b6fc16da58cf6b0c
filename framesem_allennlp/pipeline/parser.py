"""The one pipeline behind `framesem parse`, `allennlp predict` and `load()`."""

import logging
import math
import os
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import cached_property, partial
from itertools import chain, islice, starmap
from pathlib import Path
from typing import Any

from framesem_allennlp.analysis.filters import NO_FILTER, FrameFilter
from framesem_allennlp.annotations import Failure, Frame, Labelling, Record, Sentence, replace
from framesem_allennlp.errors import FramesemError, RecordError
from framesem_allennlp.formats.records import record_or_failure
from framesem_allennlp.kernels.fixed_weights import fixed_weights
from framesem_allennlp.lexical.user_words import UserWords
from framesem_allennlp.pipeline.batches import BATCH_RECORDS, in_batches
from framesem_allennlp.pipeline.cascade import KEEP_CHOICES, Keep, kept, run_cascade
from framesem_allennlp.pipeline.lexicons import searchable
from framesem_allennlp.pipeline.models import borrow_stages
from framesem_allennlp.pipeline.parse import Parse
from framesem_allennlp.pipeline.weight_cache import WeightCache
from framesem_allennlp.stages.allocator import reuse_freed_memory
from framesem_allennlp.stages.archived_model import ArchivedModel
from framesem_allennlp.stages.stage import FRAMES, STAGES, TARGETS, Stage
from framesem_allennlp.text.alignment import segment, to_sentences, with_frames
from framesem_allennlp.text.layout import Layout

logger = logging.getLogger(__name__)

Input = str | Mapping[str, Any] | Record

_BATCH_SENTENCES = 512
_SCORE_DIGITS = 3  # Further digits are noise. Even the last can differ between processors.


class Parser:
    """Fills in whatever a record lacks. Make one with `framesem_allennlp.load`."""

    def __init__(
        self,
        model: ArchivedModel,
        wanted: FrameFilter = NO_FILTER,
        archive: Path | None = None,
        *,
        listed_only: bool = False,
        words: str | os.PathLike[str] | None = None,
    ) -> None:
        wanted.check(model.lexicon)
        self._wanted = wanted
        model.prepare_for_parsing()
        self._model = model
        self._from_weights = WeightCache(model.parameters())
        self._stages: dict[str, Stage] = model.stages()
        self._lacking = STAGES[: STAGES.index(next(iter(self._stages)))]
        self._has_noticed = False
        self._listed_only = listed_only
        self._words, lexicon = UserWords(), model.lexicon
        if words is not None:
            from framesem_allennlp.formats.word_table import read_word_table

            english = next(iter(self._stages.values())).resources.english
            self._words = UserWords(read_word_table(words, lexicon), english=english)
            lexicon = self._words.applied_to(lexicon)
            self._use_words(model)
        self.lexicon = searchable(lexicon, archive)

    def __call__(self, text: Input, *, keep: Keep = "frames") -> Parse:
        """Parses a text, or a record as a dict. Raises RecordError if that is malformed."""
        (result,) = self.annotate([_to_record(text)], keep=keep)
        if isinstance(result, Failure):
            raise RecordError(result.error)
        return result

    def pipe(
        self, texts: Iterable[Input], *, keep: Keep = "frames", batch_size: int = BATCH_RECORDS
    ) -> Iterator[Parse]:
        """Parses lazily and in order. A bad item raises RecordError when its turn comes."""
        if isinstance(texts, str | Mapping | Record):
            raise FramesemError("`pipe` takes many texts. For one, call the parser itself.")
        if hasattr(texts, "columns"):  # To iterate over a DataFrame gives its columns' names.
            raise FramesemError(
                '`pipe` takes texts, not a table. Pass its column of text, as in table["text"].'
            )
        results = self.annotate(map(_to_record, texts), keep=keep, batch_size=batch_size)
        for index, result in enumerate(results):
            if isinstance(result, Failure):
                raise RecordError(f"The item at index {index}: {result.error}")
            yield result

    def annotate(
        self,
        items: Iterable[Record | Failure],
        *,
        keep: Keep = "frames",
        batch_size: int = BATCH_RECORDS,
        wanted: FrameFilter | None = None,
        listed_only: bool | None = None,
    ) -> Iterator[Parse | Failure]:
        """For the commands: one result for each item, with a Failure in place of a bad record."""
        if keep not in KEEP_CHOICES:
            raise FramesemError(f"`keep` must be one of {', '.join(KEEP_CHOICES)}, not {keep!r}.")
        is_listed = self._listed_only if listed_only is None else listed_only
        # A model that borrows stages has learned nothing beyond its lexicon.
        labelling: Labelling = "listed" if is_listed or self._lacking else "open"
        for batch in in_batches(items, batch_size):
            prepared = [x if isinstance(x, Failure) else self._prepare(x, keep) for x in batch]
            yield from self._parse_batch(prepared, wanted or self._wanted, labelling)

    def _prepare(self, record: Record, keep: Keep) -> Record | Failure:
        try:
            prepared = segment(replace(record, frames=kept(record.frames, keep)))
            for frame in prepared.frames or ():
                self._check_name(frame.frame)
                if frame.score is not None:
                    self._notice_earlier_parse()
            if prepared.frames is None and prepared.sentences:
                self._require(TARGETS, "`frames`, each with its `target`")
            if any(frame.frame is None for frame in prepared.frames or ()):
                self._require(FRAMES, "a `frame` for each target")
        except RecordError as error:
            return Failure(str(error), record.line, record.extra)
        return prepared

    def _notice_earlier_parse(self) -> None:
        """Another model's frames and scores would pass for this one's."""
        if not self._has_noticed:
            self._has_noticed = True
            logger.warning(
                "The input is already parsed, so its frames and their scores stay, and only the "
                'arguments are new. To parse it afresh, use --keep nothing, or keep="nothing".'
            )

    def _check_name(self, frame: str | None) -> None:
        try:
            if frame is not None:
                self.lexicon.frame(frame)
        except RecordError as error:
            raise RecordError(f"{error} To name the frames afresh, keep only `targets`.") from None

    def _require(self, stage: str, remedy: str) -> None:
        if stage in self._lacking and not self._borrowed:
            raise RecordError(
                f"This model does not find {stage}, and the bundled model cannot stand in, since "
                f"the lexicon {self.lexicon.name} is not its own. Give {remedy}, or train the "
                "missing stages and join them with `framesem bundle`."
            )

    @cached_property
    def _borrowed(self) -> bool:
        """Adds the earlier stages that the archive lacks, when a record first needs one."""
        lent = borrow_stages(self.lexicon, next(self._model.parameters()).device)
        if lent:
            logger.warning(
                "This model does not find %s. Where a record lacks them, the bundled `fast` model "
                "does, within the lexicon %s.",
                " or ".join(self._lacking),
                self.lexicon.name,
            )
            self._stages = {name: lent[name] for name in self._lacking} | self._stages
            if self._words:
                self._use_words(*lent.values())
        return bool(lent)

    def _use_words(self, *models: ArchivedModel) -> None:
        for part in (part for model in models for part in model.modules()):
            if isinstance(part, Stage):
                part.use_words(self._words)

    def _parse_batch(
        self, batch: list[Record | Failure], wanted: FrameFilter, labelling: Labelling
    ) -> list[Parse | Failure]:
        try:
            return [
                wanted.apply(x, self.lexicon)
                for x in self._parse_together(batch, wanted, labelling)
            ]
        except RecordError as error:
            # A model can refuse a sentence, such as one with no parse. Its neighbours go on.
            if len(batch) > 1:
                return [
                    result
                    for item in batch
                    for result in self._parse_batch([item], wanted, labelling)
                ]
            return [Failure(str(error), batch[0].line, batch[0].extra)]

    def _parse_together(
        self, batch: list[Record | Failure], wanted: FrameFilter, labelling: Labelling
    ) -> Iterator[Parse | Failure]:
        records = [(item, Layout(item)) for item in batch if isinstance(item, Record)]
        sentences = chain.from_iterable(starmap(to_sentences, records))
        is_wanted = None if wanted.keeps_all else self._early_test(wanted)
        asked = (replace(each, labelling=labelling) for each in sentences)
        parsed = self._parse_sentences(asked, is_wanted)
        layouts = (layout for _, layout in records)
        for item in batch:
            if isinstance(item, Failure):
                yield item
            else:
                layout = next(layouts)
                annotated = list(islice(parsed, len(layout.sentences)))
                if is_wanted and item.frames is None:
                    annotated = [
                        replace(each, frames=tuple(filter(is_wanted, each.frames or ())))
                        for each in annotated
                    ]
                yield Parse.of(with_frames(item, annotated, layout, score_digits=_SCORE_DIGITS))

    def _early_test(self, wanted: FrameFilter) -> Callable[[Frame], bool]:
        # A score may yet be rounded up to the least that is wanted.
        lenient = replace(wanted, min_score=wanted.min_score - 10**-_SCORE_DIGITS)
        return partial(lenient.wants, lexicon=self.lexicon)

    def _parse_sentences(
        self, sentences: Iterator[Sentence], is_wanted: Callable[[Frame], bool] | None
    ) -> Iterator[Sentence]:
        reuse_freed_memory()
        run = partial(run_cascade, self._stages, is_wanted=is_wanted)
        while some := list(islice(sentences, _BATCH_SENTENCES)):
            with fixed_weights(self._from_weights.current()):
                parsed = self._model.run_stages(run, some)
            yield from parsed


def _to_record(text: Input) -> Record | Failure:
    if isinstance(text, Record):
        return text
    if _is_missing(text):
        return Failure(
            f'The text is missing: it is {text!r}. Drop such rows, or fill them with "".'
        )
    return record_or_failure({"text": text} if isinstance(text, str) else text)


def _is_missing(value: object) -> bool:
    """Whether it is what a table has in an empty cell: None, NaN or pandas' NA."""
    is_nan = isinstance(value, float) and math.isnan(value)
    return value is None or is_nan or type(value).__name__ == "NAType"
