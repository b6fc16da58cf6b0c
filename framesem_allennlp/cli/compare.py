"""Test whether two files of predictions differ by more than chance (paired bootstrap)."""

import argparse
import json
import logging
from dataclasses import asdict

from framesem_allennlp.cli.output import open_output
from framesem_allennlp.cli.score import add_common_arguments
from framesem_allennlp.errors import FramesemError

logger = logging.getLogger(__name__)

MOST_SAMPLES = 10_000_000
FEW_SENTENCES = 30


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_common_arguments(parser)
    parser.add_argument("a", metavar="PRED_A", help="the baseline's predictions")
    parser.add_argument("b", metavar="PRED_B", help="the other's; the difference is B minus A")
    parser.add_argument(
        "--metric", default="arguments_f1", help="any key of score --json (default: %(default)s)"
    )
    parser.add_argument(
        "--samples", type=int, default=10_000, help="bootstrap samples (default: %(default)s)"
    )
    parser.add_argument("--seed", type=int, default=0, help="random seed (default: %(default)s)")


def run(arguments: argparse.Namespace) -> int:
    from framesem_allennlp.scoring.bootstrap import PairedBootstrap
    from framesem_allennlp.scoring.inputs import Inputs
    from framesem_allennlp.scoring.matching import Matcher
    from framesem_allennlp.scoring.scorer import ACCURACY_NAMES, Tally, split_metric
    from framesem_allennlp.scoring.tables import comparison_table

    if not 1 <= arguments.samples <= MOST_SAMPLES:
        raise FramesemError(f"--samples must be 1 to {MOST_SAMPLES:,}, not {arguments.samples}.")
    if arguments.seed < 0:
        raise FramesemError(f"--seed must be 0 or more, not {arguments.seed}.")
    name, measure = split_metric(arguments.metric)
    metric = name if name in ACCURACY_NAMES else f"{name}_{measure}"
    files = [arguments.a, arguments.b]
    inputs = Inputs(arguments.gold, files, arguments.framenet)
    with open_output(None, inputs.paths) as output:
        matcher = Matcher(inputs.lexicon)
        bootstrap = PairedBootstrap(measure)
        sentences = inputs.sentences(allow_unknown_frames=arguments.allow_unknown_frames)
        for _, gold, predictions in sentences:
            bootstrap.add(*(Tally.of(matcher.match(name, gold, frames)) for frames in predictions))
        comparison = bootstrap.compare(samples=arguments.samples, seed=arguments.seed)
        if comparison.sentences < FEW_SENTENCES:
            logger.warning(
                "With only %d sentences, the interval and the p-value are not to be trusted.",
                comparison.sentences,
            )
        if arguments.json:
            output.write(json.dumps({"metric": metric, **asdict(comparison)}) + "\n")
        else:
            output.write(comparison_table(comparison, metric, files))
    return 0
