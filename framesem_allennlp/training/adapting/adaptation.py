"""The training loop behind `framesem adapt`, which `allennlp train` runs from the same config."""

import json
import logging
import random
from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any, Optional

import torch
from allennlp.commands.train import TrainModel
from allennlp.common.checks import ConfigurationError
from allennlp.models.archival import CONFIG_NAME
from overrides import overrides

from framesem_allennlp.annotations import Sentence
from framesem_allennlp.errors import CorpusError
from framesem_allennlp.framenet.lexicon_files import read_additions
from framesem_allennlp.lexical.lesson_names import LessonNames
from framesem_allennlp.lexicon import Lexicon
from framesem_allennlp.pipeline.joint_model import JointModel
from framesem_allennlp.training.adapting import plan, report
from framesem_allennlp.training.adapting.examples import Example, Tokens, in_batches, parse
from framesem_allennlp.training.adapting.growing import Inventory
from framesem_allennlp.training.adapting.records import read_marked, to_examples
from framesem_allennlp.training.adapting.relatives import find_relatives
from framesem_allennlp.training.adapting.replay import Replay
from framesem_allennlp.training.adapting.role_fitting import RoleFitter
from framesem_allennlp.training.adapting.shipped_text import (
    LABELLED,
    LabelledText,
    general_sentences,
)
from framesem_allennlp.training.adapting.starting_point import StartingPoint, starting_from
from framesem_allennlp.training.adapting.switch_fitting import SwitchFitter
from framesem_allennlp.training.adapting.target_fitting import TargetFitter

logger = logging.getLogger(__name__)

Parses = Mapping[Tokens, Sentence]


@TrainModel.register("framesem_adapt")
class Adaptation(TrainModel):
    """Every old weight stays as it is. Only lessons learn, each for one word or one frame.

    # Parameters

    archive : A joint model's archive, or a shipped model's name.
    train_data_path : The user's records: one corpus, or a list of them.
    lexicon : A JSON lexicon of only what is new.
    validation_data_path : Records to measure on. Without them, the training records are held out.
    folds : In how many parts they are held out. With 0, they are not.
    encoding : Of the records, if it is not UTF-8.
    trust_archive : Lets the archive's config do all that AllenNLP allows.
    word_penalty : On the squares of the weights of the lessons on words. More changes less.
    argument_steps, argument_learning_rate : For each frame's lesson on its arguments.
    replay : Labelled sentences to replay, in place of the package's English ones.
    model, vocabulary and the readers and loaders : The new archive's config has these from the
        old one's. They are not read, and are allowed so that its config can be trained again.
    """

    def __init__(
        self,
        serialization_dir: str,
        archive: str,
        train_data_path: Any,
        lexicon: Optional[str] = None,
        validation_data_path: Any = None,
        folds: int = 3,
        encoding: Optional[str] = None,
        trust_archive: bool = False,
        word_penalty: float = 0.01,
        argument_steps: int = 25,
        argument_learning_rate: float = 0.01,
        replay: Optional[str] = None,
        model: Any = None,
        vocabulary: Any = None,
        dataset_reader: Any = None,
        validation_dataset_reader: Any = None,
        data_loader: Any = None,
        validation_data_loader: Any = None,
    ) -> None:
        if folds < 0 or folds == 1:
            raise ConfigurationError(f"`folds` must be 0, or at least 2, not {folds}.")
        self.serialization_dir = serialization_dir
        self.evaluation_data_loader = None  # type: ignore[assignment]
        self._archive, self._trusted, self._lexicon_path = archive, trust_archive, lexicon
        self._train, self._dev = _as_list(train_data_path), _as_list(validation_data_path)
        self._folds, self._encoding = folds, encoding
        self._word_penalty, self._replay = word_penalty, replay
        self._argument_schedule = argument_steps, argument_learning_rate

    @overrides
    def run(self) -> dict[str, Any]:
        adapted = self.adapt()
        logger.info("%s", "\n".join(adapted.lines()))
        return asdict(adapted)

    def adapt(self) -> report.AdaptingReport:
        """Leaves in the run's folder all that an archive is made of."""
        run = Path(self.serialization_dir)
        with starting_from(self._archive, trusted=self._trusted) as start:
            model, adapted = self._adapt(start, run)
            config = json.loads((run / CONFIG_NAME).read_bytes()) | start.archive_config()
            (run / CONFIG_NAME).write_text(json.dumps(config, indent=2), encoding="utf-8")
            torch.save(start.weights_of(model), run / "best.th")
        self.model = model
        return adapted

    def _adapt(self, start: StartingPoint, run: Path) -> tuple[JointModel, report.AdaptingReport]:
        old = start.inventory.lexicon
        declared = read_additions(self._lexicon_path, old) if self._lexicon_path else old
        marked = read_marked(self._train, declared, self._encoding)
        marked_dev = read_marked(self._dev, declared, self._encoding)
        english = start.first_stage.resources.english
        general = general_sentences() if english else {}
        unrelated = [sentence.tokens for sentence in general.values()]

        before = parse(start.model, [*(x.sentence.tokens for x in marked + marked_dev), *unrelated])
        examples = to_examples(marked, before, declared, start.first_stage)
        dev = to_examples(marked_dev, before, declared, start.first_stage)
        new = plan.with_senses_of(examples, declared)
        taught = examples + plan.for_twin_units(examples, start.first_stage.index)
        by_convention = parse(start.model, (x.tokens for x in examples), "listed")
        earlier = start.inventory.lessons
        lessons = plan.choose_lessons(taught, [before, by_convention], old, new, earlier.next_round)
        _check_something_is_new(examples, old, new, bool(lessons))

        kin = find_relatives(old, new)
        names = LessonNames([*earlier, *lessons])
        model = start.grown(run, Inventory(new, names), examples, kin)
        if (names.on_words or names.switches) and not (earlier.on_words or earlier.switches):
            model.lessons.standardize([Sentence(x) for x in unrelated or before])
        targets = TargetFitter(model, lessons, old, self._word_penalty)
        switches = SwitchFitter(model, lessons, old, declared, self._word_penalty)
        text = LabelledText(Path(self._replay) if self._replay else LABELLED if english else None)
        replay = Replay(examples, before, lessons, start.first_stage.resources, kin, text)
        in_batches(model, taught + replay.of_taught_words(), targets.add, switches.add)
        in_batches(model, replay.of_other_words(), switches.add)
        switches.join_earlier_rounds(run)
        roles = RoleFitter(model, lessons, examples, *self._argument_schedule)

        def fit(held_out: Collection[Tokens] = ()) -> None:
            for fitter in (targets, switches, roles):
                fitter.fit(held_out)

        folds = [] if dev else _folds(examples, self._folds)
        tested: list[tuple[Example, Sentence]] = []
        for held_out in folds:
            fit(held_out)
            parses = parse(model, held_out)
            # The model was built with every example's sense listed, which a fold must not use.
            shown = plan.with_senses_of([x for x in examples if x.tokens not in held_out], declared)
            tested += [
                (x, (parses if _is_known(x, shown) else before)[x.tokens])
                for x in examples
                if x.tokens in held_out
            ]
        fit()
        for unit, frame in switches.left_off:
            logger.warning("%s keeps its old senses until you give an example of %s.", unit, frame)
        after = parse(model, before)
        tested += [(x, after[x.tokens]) for x in dev]
        return model, report.AdaptingReport(
            new_frames=sorted(new.frames.keys() - old.frames.keys()),
            new_senses=[f"{unit} in {frame}" for unit, frame in plan.new_senses(old, new)],
            measured_on=self._measured_on(bool(dev), len(folds)),
            before=report.Accuracy.of([(x, before[x.tokens]) for x in dev or examples], new),
            after=report.Accuracy.of(tested, new) if tested else None,
            unlearned=report.unlearned(examples, after),
            general_sentences=len(general),
            general_changes=report.changes(general, before, after),
        )

    def _measured_on(self, has_dev: bool, folds: int) -> str:
        if has_dev:
            return f"On {', '.join(Path(spec).name for spec in self._dev)}:"
        if folds:
            return f"On your examples, each held out of training in one of {folds} folds:"
        return "On your examples. None was held out, so the new model was not measured:"


def _as_list(specs: Any) -> list[str]:
    return [] if specs is None else [specs] if isinstance(specs, str) else list(specs)


def _check_something_is_new(
    examples: Sequence[Example], old: Lexicon, new: Lexicon, has_lessons: bool
) -> None:
    if not (examples or has_lessons):
        raise CorpusError(
            "The records mark no word, and the model finds no frame in them, so they teach nothing."
        )
    if not has_lessons:
        logger.warning("The model has every example right already, so it will parse as before.")
    for name in sorted(new.frames.keys() - old.frames.keys() - {x.frame for x in examples}):
        outcome = "it is learned only from its definition and its parents"
        logger.warning(
            "The new frame %s has no example, so %s.",
            *(name, outcome if new.frames[name].lexical_units else "no word evokes it"),
        )


def _folds(examples: Sequence[Example], count: int) -> list[set[Tokens]]:
    """The sentences in each. They are dealt out by sense, so that each fold has some of each."""
    by_sense: dict[object, list[Tokens]] = defaultdict(list)
    for each in sorted(random.sample(examples, len(examples)), key=lambda x: (x.frame, x.unit)):
        by_sense[each.frame, each.unit].append(each.tokens)
    sentences = list(dict.fromkeys(tokens for group in by_sense.values() for tokens in group))
    count = min(count, len(sentences))
    return [set(sentences[first::count]) for first in range(count)] if count > 1 else []


def _is_known(example: Example, lexicon: Lexicon) -> bool:
    return example.frame not in lexicon.frames or example.frame in lexicon.frames_of(example.unit)
