"""Fetch FrameNet and the other data that training configs read."""

import argparse
from pathlib import Path

from framesem_allennlp.errors import FramesemError, suggest
from framesem_allennlp.training import public_data


def add_arguments(parser: argparse.ArgumentParser) -> None:
    shown = {dataset.group or dataset.name: dataset for dataset in public_data.DATASETS}
    names = ", ".join(shown)
    left_out = " and ".join(name for name, dataset in shown.items() if not dataset.is_default)
    parser.add_argument(
        "names",
        nargs="*",
        metavar="DATASET",
        help=f"any of {names} (default: all but {left_out})",
    )
    parser.add_argument(
        "--folder", type=Path, default=Path("data"), help="where the data goes (default: data)"
    )
    parser.add_argument(
        "--list", action="store_true", help="show the datasets and their terms, and fetch nothing"
    )


def run(arguments: argparse.Namespace) -> int:
    known = public_data.by_name()
    for name in arguments.names:
        if name not in known:
            raise FramesemError(
                f"There is no dataset {name!r}.{suggest(name, known)} "
                f"The datasets are {', '.join(known)}."
            )
    datasets = [dataset for name in arguments.names for dataset in known[name]] or [
        dataset for dataset in public_data.DATASETS if dataset.is_default or arguments.list
    ]
    if arguments.list:
        for dataset in datasets:
            print(f"{dataset.name}: {dataset.description}. Terms: {dataset.terms}")
        return 0

    from framesem_allennlp.training.download import download

    for path in download(arguments.folder, datasets):
        print(path)
    return 0
