"""Score predictions against gold annotation, with the official metric and others."""

import argparse
import json
from contextlib import ExitStack
from pathlib import Path

from framesem_allennlp.cli.output import open_output
from framesem_allennlp.errors import FramesemError


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_common_arguments(parser)
    parser.add_argument(
        "predictions",
        metavar="PRED",
        help="the predicted records, in the gold's order (- for standard input)",
    )
    group = parser.add_argument_group("breakdown of one metric")
    group.add_argument(
        "--by", choices=("frame", "role", "length", "error"), help="what to split the metric by"
    )
    group.add_argument("--metric", help="the metric to split (default: arguments)")
    group.add_argument(
        "--plot", type=Path, metavar="FILE", help="also draw it, as .png, .svg or .pdf"
    )


def add_common_arguments(parser: argparse.ArgumentParser) -> None:
    """The arguments that `compare` has too."""
    parser.add_argument(
        "gold", metavar="GOLD", help="any corpus, such as data/fndata-1.5@test or gold.jsonl"
    )
    parser.add_argument(
        "--framenet",
        type=Path,
        metavar="RELEASE",
        help="a FrameNet folder or a JSON lexicon (default: the release in GOLD)",
    )
    parser.add_argument("--json", action="store_true", help="print one JSON object, of fractions")
    parser.add_argument(
        "--allow-unknown-frames",
        action="store_true",
        help="go on, with a warning, when a frame is not in the lexicon",
    )


def run(arguments: argparse.Namespace) -> int:
    if arguments.by is not None:
        return _break_down(arguments)
    for option in ("metric", "plot"):
        if getattr(arguments, option) is not None:
            raise FramesemError(f"--{option} goes with --by frame, role, length or error.")

    from framesem_allennlp.scoring.inputs import Inputs
    from framesem_allennlp.scoring.scorer import Scorer
    from framesem_allennlp.scoring.tables import scores_table

    inputs = Inputs(arguments.gold, [arguments.predictions], arguments.framenet)
    with open_output(None, inputs.paths) as output:
        scorer = Scorer(inputs.lexicon)
        sentences = inputs.sentences(allow_unknown_frames=arguments.allow_unknown_frames)
        for _, gold, (predicted,) in sentences:
            scorer.add(gold, predicted)
        output.write(
            json.dumps(scorer.metrics()) + "\n" if arguments.json else scores_table(scorer)
        )
    return 0


def _break_down(arguments: argparse.Namespace) -> int:
    from framesem_allennlp.scoring.breakdown import Breakdown
    from framesem_allennlp.scoring.inputs import Inputs
    from framesem_allennlp.scoring.plot import plot_format, render_plot
    from framesem_allennlp.scoring.scorer import split_metric
    from framesem_allennlp.scoring.tables import breakdown_table

    name, _ = split_metric(arguments.metric or "arguments")
    inputs = Inputs(arguments.gold, [arguments.predictions], arguments.framenet)
    with ExitStack() as stack:
        output = stack.enter_context(open_output(None, inputs.paths))
        if arguments.plot is not None:
            file_format = plot_format(arguments.plot)
            picture = stack.enter_context(open_output(arguments.plot, inputs.paths))
        breakdown = Breakdown(inputs.lexicon, name, by=arguments.by)
        sentences = inputs.sentences(allow_unknown_frames=arguments.allow_unknown_frames)
        for record, gold, (predicted,) in sentences:
            breakdown.add(record, gold, predicted)
        # The plot comes first, so that `| head` on a long table cannot prevent it.
        if arguments.plot is not None:
            picture.buffer.write(render_plot(breakdown, file_format))
        if arguments.json:
            output.write(json.dumps(breakdown.to_json()) + "\n")
        else:
            output.write(breakdown_table(breakdown))
    return 0
