"""The reader for every corpus and treebank."""

import logging
import random
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import Any, Optional, cast, get_args

from allennlp.common.checks import ConfigurationError
from allennlp.data import DatasetReader, Instance
from overrides import overrides

from framesem_allennlp.annotations import Frame, Labelling, Sentence
from framesem_allennlp.corpora.training_data import is_treebank, read_sentences
from framesem_allennlp.errors import CorpusError, RecordError, suggest
from framesem_allennlp.files.report import Report
from framesem_allennlp.framenet.lexicon_files import read_lexicon
from framesem_allennlp.lexical.unit_names import infer_unit
from framesem_allennlp.lexicon import NO_FRAME, FrameEntry, Lexicon
from framesem_allennlp.stages.resources import stored_lexicon
from framesem_allennlp.stages.sentence_field import SentenceField
from framesem_allennlp.training.record_checks import RecordChecks

logger = logging.getLogger(__name__)

_CONTENT_TAGS = ("NN", "VB", "JJ", "RB")


@DatasetReader.register("framesem")
class CorpusReader(DatasetReader):
    """Reads one corpus or a list of them. Sentences with no target are not instances.

    # Parameters

    lexicon : The release or JSON lexicon to check frames against. An archive uses its own copy.
    held_out : Corpora whose sentences are left out.
    per_target : Makes an instance of each target, so that a batch mixes many sentences.
    max_tokens : Leaves out longer sentences. For training only.
    exemplars_per_unit : Takes this many exemplars of each lexical unit, and not all.
    english : Whether a unit that a record does not name is found by the rules of English.
    labelling : `listed` for FrameNet's convention, `open` if any content word may have a frame, or
        `table` if a table of senses gave them. With the last two, the records' `pos_tags` teach
        word classes, and only the open heads learn. A target may always evoke `none`.
    has_all_targets : False if each sentence was picked to show one target, as exemplars are.
    """

    training_only = ("held_out",)

    def __init__(
        self,
        lexicon: str,
        held_out: Optional[list[str]] = None,
        per_target: bool = False,
        max_tokens: Optional[int] = None,
        exemplars_per_unit: Optional[int] = None,
        english: bool = True,
        labelling: str = "listed",
        has_all_targets: bool = True,
        **kwargs: Any,
    ) -> None:
        super().__init__(**kwargs)
        self._lexicon_path = lexicon
        # An unpacked archive is deleted once it is loaded, so this cannot wait.
        self._lexicon = stored_lexicon(self.serialization_dir)
        self._held_out = held_out or []
        self._per_target = per_target
        self._max_tokens = max_tokens
        self._exemplars_per_unit = exemplars_per_unit
        self._english = english
        if labelling not in get_args(Labelling):
            raise ConfigurationError(f"`labelling` is one of {', '.join(get_args(Labelling))}.")
        self._labelling = cast(Labelling, labelling)
        self._has_all_targets = has_all_targets

    @overrides(check_signature=False)
    def text_to_instance(self, sentence: Sentence, count_words: bool = True) -> Instance:
        return Instance({"sentences": SentenceField(sentence, count_words=count_words)})

    def read_sentences(self, corpus: str) -> list[Sentence]:
        return [instance["sentences"].as_tensor({}) for instance in self.read(corpus)]

    @overrides
    def _read(self, file_path: Any) -> Iterable[Instance]:
        for spec in file_path if isinstance(file_path, list) else [str(file_path)]:
            report = Report(spec)
            count = 0
            for instance in self._instances(spec, report):
                count += 1
                yield instance
            if not count:
                raise CorpusError(f"{spec} has no sentence with a target. {report.summary()}")
            report.keep("instances", count)
            report.log()

    def _instances(self, spec: str, report: Report) -> Iterator[Instance]:
        is_full_text = self._has_all_targets and not spec.endswith("@exemplars")
        checks = RecordChecks(self._loaded_lexicon, units_are_listed=self._labelling == "listed")
        for place, sentence in read_sentences(
            spec,
            report,
            held_out=self._held_out,
            check=checks.add,
            exemplars_per_unit=self._exemplars_per_unit,
            max_exemplar_tokens=self._max_tokens,
        ):
            if self._max_tokens and len(sentence.tokens) > self._max_tokens:
                report.skip(f"sentences of over {self._max_tokens} tokens")
            elif is_treebank(spec):
                # A word seen only in trees would get a vector that the main task never tunes.
                yield self.text_to_instance(_with_stand_in_target(sentence), count_words=False)
            elif not sentence.frames:
                report.skip("sentences with no target")
            else:
                frames = tuple(self._checked(frame, sentence, place) for frame in sentence.frames)
                # By FrameNet's convention, a word that evokes nothing is no target.
                is_none = self._loaded_lexicon().is_none
                refused = [x for x in frames if self._labelling == "listed" and is_none(x.frame)]
                frames = tuple(frame for frame in frames if frame not in refused)
                # For the scaffold, a constituent is an argument of any frame (section 5).
                arguments = frozenset(
                    span for frame in frames for each in frame.arguments for span in each.spans
                )
                groups = [(frame,) for frame in frames] if self._per_target else [frames]
                for number, group in enumerate(groups):
                    annotated = replace(
                        sentence,
                        frames=group,
                        tags=None if self._labelling == "listed" else sentence.tags,
                        labelling=self._labelling,
                        constituents=arguments,
                        has_all_targets=is_full_text,
                        non_targets=tuple(frame.target for frame in refused),
                    )
                    yield self.text_to_instance(annotated, count_words=number == 0)
        checks.warn()

    def _checked(self, frame: Frame, sentence: Sentence, place: str) -> Frame:
        """The gold frame, with its lexical unit named."""
        if frame.frame is None:
            raise CorpusError(f"{place}: the target {frame.text!r} needs a `frame`.")
        lexicon = self._loaded_lexicon()
        if is_none := lexicon.is_none(frame.frame):
            frame = replace(frame, frame=NO_FRAME, arguments=())
        try:
            entry = FrameEntry(NO_FRAME, ()) if is_none else lexicon.frame(frame.frame or "")
        except RecordError as error:
            raise CorpusError(f"{place}: {error}") from error
        roles = [role.name for role in entry.roles]
        for argument in frame.arguments:
            # Not an error, since FrameNet 1.5 itself uses two roles that it does not define.
            if argument.role not in roles:
                logger.warning(
                    "%s: the frame %s has no role %r, so no model can learn or predict it.%s",
                    *(place, entry.name, argument.role, suggest(argument.role, roles)),
                )
        if frame.lexical_unit:
            return frame
        unit = infer_unit(
            sentence.tokens, sentence.tags, frame.target, entry, inflect=self._english
        )
        return replace(frame, lexical_unit=unit)

    def _loaded_lexicon(self) -> Lexicon:
        if self._lexicon is None:
            self._lexicon = read_lexicon(self._lexicon_path)
        return self._lexicon


def _with_stand_in_target(tree: Sentence) -> Sentence:
    """Gives a tree a random content word as a target with no frame.

    The encoder reads the distance to a target. Without one, it could tell the corpora apart.
    """
    content = [place for place, tag in enumerate(tree.tags or ()) if tag.startswith(_CONTENT_TAGS)]
    place = random.Random(" ".join(tree.tokens)).choice(content or range(len(tree.tokens)))
    return Sentence(
        tree.tokens, (Frame(((place, place + 1),)),), tree.tags, constituents=tree.constituents
    )
