"""Batches of similar length, each with a share of any helping corpora."""

import logging
import math
import os
import random
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import Any, Optional

import torch
import torch.distributed as dist
from allennlp.common import FromParams
from allennlp.common.checks import ConfigurationError
from allennlp.common.util import is_distributed
from allennlp.data import DataLoader, DatasetReader, Instance, TensorDict, Vocabulary
from overrides import overrides

logger = logging.getLogger(__name__)

_LENGTH_NOISE = 0.1


class Helper(FromParams):
    """A corpus that helps the main one: a treebank, or the exemplars.

    # Parameters

    reader : Its reader.
    data_path : One corpus or a list of them.
    per_batch : How many of its instances each batch gets, on top of `batch_size`.
    epochs : For how many epochs it is used, from the first. By default, all.
    if_missing : Files that may be absent, each with the warning to give as training goes on.
    """

    def __init__(
        self,
        reader: DatasetReader,
        data_path: Any,
        per_batch: int,
        epochs: Optional[int] = None,
        if_missing: Optional[dict[str, str]] = None,
    ) -> None:
        warning = (if_missing or {}).get(str(data_path))
        is_missing = warning is not None and not os.path.exists(os.path.expanduser(data_path))
        if is_missing:
            logger.warning("Training goes on without %s. %s", data_path, warning)
        self.instances = [] if is_missing else _read_all(reader, data_path)
        self.per_batch = 0 if is_missing else per_batch
        self.epochs = math.inf if epochs is None else epochs


@DataLoader.register("framesem")
class MixingDataLoader(DataLoader):
    """An epoch is one pass over the main corpus. A helper goes on where the last epoch left it.

    Tasks share each batch. With one task a batch, Adam and clipping would undo the scaffold's
    weight. The order depends on the seed and the epoch alone, so `--recover` repeats it.

    In distributed training each process makes the same batches, and takes its share of each. So
    all take the same number of steps, and AllenNLP, which stops with the first, drops nothing.
    """

    def __init__(
        self,
        reader: DatasetReader,
        data_path: Any,
        batch_size: int,
        shuffle: bool = False,
        helpers: Optional[dict[str, Helper]] = None,
    ) -> None:
        if batch_size < 1:
            raise ConfigurationError(f"`batch_size` must be at least 1, not {batch_size}.")
        self._instances = _read_all(reader, data_path)
        self._rank, self._processes = 0, 1
        if is_distributed():
            self._rank, self._processes = dist.get_rank(), dist.get_world_size()
        if len(self._instances) < self._processes:
            raise ConfigurationError(f"{data_path} has fewer instances than there are processes.")
        self._batch_size = max(batch_size, self._processes)
        self._shuffle = shuffle
        self._random = random.Random(random.getrandbits(64))
        self._helpers = [(each, self._endless(each.instances)) for each in (helpers or {}).values()]
        self._epoch = 0

    def __len__(self) -> int:
        whole, rest = divmod(len(self._instances), self._batch_size)
        return whole + (rest >= self._processes)

    def __iter__(self) -> Iterator[TensorDict]:
        batches = self._by_length(self._instances, self._batch_size)
        if len(batches) > len(self):
            # The last has too few to share out.
            batches[-2:] = [batches[-2] + batches[-1]]
        for helper, stream in self._helpers:
            if self._epoch < helper.epochs and helper.per_batch:
                drawn = list(islice(stream, len(batches) * helper.per_batch))
                shares = self._by_length(drawn, helper.per_batch)
                batches = [
                    main_batch + share for main_batch, share in zip(batches, shares, strict=True)
                ]
        if self._shuffle:
            self._random.shuffle(batches)
        self._epoch += 1
        for batch in batches:
            share = batch[self._rank :: self._processes]
            yield {"sentences": [each["sentences"].as_tensor({}) for each in share]}  # type: ignore[dict-item]

    @overrides
    def iter_instances(self) -> Iterator[Instance]:
        yield from self._instances
        for helper, _ in self._helpers:
            yield from helper.instances

    @overrides
    def index_with(self, vocab: Vocabulary) -> None:
        """The model looks up its own ids."""

    @overrides
    def set_target_device(self, device: torch.device) -> None:
        """Batches hold no tensors."""

    def _by_length(self, instances: Sequence[Instance], size: int) -> list[list[Instance]]:
        noise = _LENGTH_NOISE if self._shuffle else 0.0
        ordered = sorted(
            instances,
            key=lambda each: len(each["sentences"]) * self._random.uniform(1 - noise, 1 + noise),
        )
        return [ordered[first : first + size] for first in range(0, len(ordered), size)]

    def _endless(self, instances: Sequence[Instance]) -> Iterator[Instance]:
        while True:
            yield from self._random.sample(instances, len(instances))


def _read_all(reader: DatasetReader, data_path: Any) -> list[Instance]:
    """A reader would otherwise give each process only its own part."""
    reader._set_distributed_info(None)
    return list(reader.read(data_path))
