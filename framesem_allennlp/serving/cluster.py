"""Spreads a folder's files over Ray Data's actors, each of which holds one model."""

import logging
import os
import pickle
import site
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from functools import cached_property
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Any
from unittest.mock import patch

from framesem_allennlp.errors import FramesemError, WorkerError
from framesem_allennlp.pipeline.load_options import LoadOptions
from framesem_allennlp.pipeline.tally import Tally
from framesem_allennlp.serving.folders import FolderJob

if TYPE_CHECKING:
    from framesem_allennlp.pipeline.parser import Parser

logger = logging.getLogger(__name__)

# The pool grows when this share of it is busy. Ray's default of 1.75 files an actor is never met.
_BUSY_SHARE = 0.75
# Ray's default is to try for ever, even a file that kills every worker.
_RETRIES = 3
_HOME = "FRAMESEM_HOME_OUTSIDE_RAY"


@contextmanager
def connected(address: str | None) -> Iterator[None]:
    """To the cluster at `address`, or else to a new Ray on this machine."""
    with ExitStack() as stack:
        if address is None:
            stack.enter_context(_local_environment())
        # Ray reads some of the environment when it is imported.
        import ray

        options: dict[str, Any] = {} if address else {"include_dashboard": False}
        try:
            ray.init(
                address or "local", logging_level=logging.ERROR, log_to_driver=False, **options
            )
        except (ConnectionError, ValueError, RuntimeError) as error:
            action = f"reach Ray at {address}" if address else "start Ray"
            raise FramesemError(f"Cannot {action}: {error}") from None
        stack.callback(ray.shutdown)
        yield


def check_device(device: str) -> None:
    """Ray shows each actor only the GPU that it was given, as cuda:0."""
    if device not in ("cpu", "cuda", "cuda:0"):
        raise FramesemError(
            f"Ray gives each worker a GPU of its own, so --device is cpu or cuda, not {device!r}. "
            "To choose among a machine's GPUs, set CUDA_VISIBLE_DEVICES where Ray starts."
        )


def pool_sizes(
    workers: int | None, files: int, available: int, unit: str, *, may_grow: bool
) -> dict[str, Any]:
    """The sizes of the pool of actors, when Ray has `available` CPUs or GPUs for now.

    A cluster may grow, since an actor that waits for a place makes its autoscaler add a machine.
    """
    wanted = workers or available or 1
    if not may_grow:
        if wanted > available:
            raise FramesemError(
                f"Ray has {available} {unit}s, and each of {wanted} workers needs one."
            )
        return {"size": min(wanted, files)}
    first = min(wanted, files)
    if first > available:
        logger.warning(
            "The cluster has %d of the %d %ss wanted. The other workers wait until it grows.",
            *(available, first, unit),
        )
    return {"min_size": 1, "initial_size": first, "max_size": min(workers or files, files)}


def parse_files(
    job: FolderJob,
    names: Sequence[str],
    loading: LoadOptions,
    workers: int | None,
    *,
    may_grow: bool,
) -> Iterator[tuple[str, Tally | str]]:
    """Each file's name as it is finished, with its counts, or else with why it was not written."""
    import ray
    import ray.data

    unit = "CPU" if loading.device == "cpu" else "GPU"
    available = int(ray.cluster_resources().get(unit, 0))
    sizes = pool_sizes(workers, len(names), available, unit, may_grow=may_grow)
    context = ray.data.DataContext.get_current()
    context.enable_progress_bars = context.print_on_execution_start = False
    context.autoscaling_config.actor_pool_util_upscaling_threshold = _BUSY_SHARE
    logging.getLogger("ray.data").setLevel(logging.CRITICAL)
    files = ray.data.from_items([{"name": name} for name in names], override_num_blocks=len(names))
    results = files.map(
        _Actor,
        fn_constructor_args=(job, loading),
        compute=ray.data.ActorPoolStrategy(**sizes, max_tasks_in_flight_per_actor=1),
        num_cpus=1,
        num_gpus=int(unit == "GPU"),
        max_task_retries=_RETRIES,
    )
    try:
        for batch in results.iter_batches(batch_size=None, prefetch_batches=0):
            for name, outcome in zip(
                batch["name"], map(pickle.loads, batch["outcome"]), strict=True
            ):
                if isinstance(outcome, FramesemError):
                    raise outcome
                yield str(name), outcome
    except ray.exceptions.RayError as error:
        raise WorkerError(
            f"Ray gave up: {error}\nFinished files are kept, and the same command goes on."
        ) from None


class _Actor:
    def __init__(self, job: FolderJob, loading: LoadOptions) -> None:
        if _HOME in os.environ:
            os.environ["HOME"] = os.environ[_HOME]
        self._job, self._loading = job, loading

    def __call__(self, row: dict[str, Any]) -> dict[str, Any]:
        return {"name": row["name"], "outcome": pickle.dumps(self._parse(row["name"]))}

    def _parse(self, name: str) -> Tally | str | FramesemError:
        """A fault of the model or the options ends the run. That of one file does not."""
        try:
            parser = self._parser
        except FramesemError as error:
            return error
        try:
            return self._job.parse_file(name, parser)
        except (FramesemError, OSError) as error:
            return str(error)

    @cached_property
    def _parser(self) -> "Parser":
        parser = self._loading.load()
        self._job.options.check(parser)
        return parser


@contextmanager
def _local_environment() -> Iterator[None]:
    """Keeps a local Ray on loopback, and stops it from contacting anyone.

    Even with usage reports off, Ray 2.61 asks the clouds' metadata addresses where it is running,
    unless its home folder describes a cluster. So it gets a home of its own, which does.
    """
    with TemporaryDirectory() as home:
        Path(home, "ray_bootstrap_config.yaml").write_text("{}")
        variables = {
            "RAY_USAGE_STATS_ENABLED": "0",
            "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",
            "HOME": home,
            _HOME: str(Path.home()),
            "PYTHONUSERBASE": site.getuserbase(),
        }
        with patch.dict(os.environ, variables):
            yield
