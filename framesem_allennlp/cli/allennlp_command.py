"""The `allennlp` command: AllenNLP's own, with a user's mistakes reported in one message."""

import os
import signal
import sys
import traceback
from pathlib import Path
from typing import Any

from framesem_allennlp.errors import FramesemError, NewerFormatError
from framesem_allennlp.pipeline.shipped import SHIPPED
from framesem_allennlp.serving.garbage_collection import tune_garbage_collection

MISTAKE_STATUS = 2


def main() -> int:
    """Run the command and return its exit status. FRAMESEM_TRACEBACK=1 lets errors through."""
    tune_garbage_collection()
    # This import sets up logging, so it must come before the rest of AllenNLP.
    from allennlp.__main__ import run
    from allennlp.common.util import SigTermReceived

    if os.environ.get("FRAMESEM_TRACEBACK", "0") not in ("", "0"):
        run()
        return 0
    try:
        run()
    except (KeyboardInterrupt, SigTermReceived) as interruption:
        advice = " Add --recover to the same command to go on." if "train" in sys.argv[1:2] else ""
        print(f"\nallennlp: interrupted.{advice}", file=sys.stderr)
        by_keyboard = isinstance(interruption, KeyboardInterrupt)
        return 128 + (signal.SIGINT if by_keyboard else signal.SIGTERM)
    except BrokenPipeError:
        # The reader, such as `head`, has left. Python would complain again when it flushes.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 1
    except Exception as error:
        message = describe_mistake(error)
        if message is None:
            raise
        print(f"allennlp: error: {message}", file=sys.stderr)
        return MISTAKE_STATUS
    return 0


def describe_mistake(error: Exception) -> str | None:
    """What the user did wrong and in which file, or None if the error looks like a bug.

    AllenNLP raises built-in errors that name no file, so they are told apart by where they arose.
    Its function and argument names are safe to rely on: the build fixes its version.
    """
    from allennlp.common.checks import ConfigurationError

    frames = [frame for frame, _ in traceback.walk_tb(error.__traceback__)]
    calls: dict[str, dict[str, Any]] = {
        frame.f_code.co_qualname: frame.f_locals
        for frame in frames
        if frame.f_globals.get("__name__", "").startswith("allennlp.")
    }
    raised_in = frames[-1].f_globals.get("__name__")
    detail = str(error).strip()

    if isinstance(error, FramesemError) and "load_archive" not in calls:
        return detail
    if "parse_overrides" in calls or "with_overrides" in calls:
        return f"cannot apply --overrides: {detail}"
    if "load_archive" in calls:
        archive = calls["load_archive"]["archive_file"]
        if archive in SHIPPED and not Path(archive).exists():
            return f"only `framesem` knows {archive} by name. Give its path: {SHIPPED[archive]}"
        if "extracted_archive" in calls:
            return f"{archive} is damaged, or is not a .tar.gz model archive: {detail}"
        if "Params.from_file" in calls:
            return f"{archive} is not an AllenNLP model archive: it has no readable config.json."
        if newer := _newer_format(archive):
            return newer
        if not isinstance(error, ConfigurationError | FramesemError | OSError):
            detail = f"{type(error).__name__}: {detail}"
        return f"cannot load the model archive {archive}: {detail}"
    if "_PredictManager._get_json_data" in calls and isinstance(
        error, ValueError | EOFError | OSError
    ):
        return f"cannot read {calls['_PredictManager.run']['self']._input_file}: {detail}"
    if "create_serialization_dir" in calls and "Specify --recover" in detail:
        return f"{detail} To delete that run and start again, add --force."
    if isinstance(error, OSError) or raised_in == "allennlp._lazy":
        return detail
    if isinstance(error, ConfigurationError) or raised_in in (
        "allennlp.common.params",
        "allennlp.common.from_params",
    ):
        config = calls.get("train_model_from_file", {}).get("parameter_filename")
        return f"{config}: {detail}" if config else detail
    return None


def _newer_format(archive: str) -> str | None:
    """A newer archive may fail on a component that we lack, before its version is looked at."""
    from framesem_allennlp.pipeline.loading import unpacked

    try:
        with unpacked(Path(archive), trusted=True):
            return None
    except FramesemError as error:
        return str(error) if isinstance(error.__cause__, NewerFormatError) else None
