"""Fetches public datasets into the folder that the training configs read."""

import logging
import os
import re
import shutil
import sys
import tempfile
import zipfile
import zlib
from collections.abc import Iterable
from pathlib import Path

import pooch
import requests
from tqdm import tqdm

from framesem_allennlp.errors import FramesemError
from framesem_allennlp.training.public_data import Dataset, RemoteZip

logger = logging.getLogger(__name__)

_RETRIES = 3
_TIMEOUT_SECONDS = 60
_CHUNK_BYTES = 1 << 16


class DownloadError(FramesemError):
    """A dataset could not be fetched, or what arrived is not that dataset."""


def download(folder: str | os.PathLike[str], datasets: Iterable[Dataset]) -> list[Path]:
    """Add what `folder` lacks of `datasets`, and return the new paths.

    Nothing that is there is replaced. A dataset is unpacked out of sight and then renamed into
    place, so a failed or interrupted run can simply be repeated.
    """
    folder = Path(folder)
    added: list[Path] = []
    for dataset in datasets:
        logger.info("%s: %s. Terms: %s", dataset.name, dataset.description, dataset.terms)
        missing = [output for output in dataset.outputs if not _is_present(folder / output)]
        if not missing:
            logger.info("%s: already in %s", dataset.name, folder)
            continue
        try:
            _install(dataset, missing, folder)
        except (DownloadError, OSError) as error:
            raise DownloadError(
                f"Could not download {dataset.name} into {folder}: {error}\n"
                "Finished datasets are kept. Run the command again to go on."
            ) from error
        added += [folder / output for output in missing]
    return added


def _is_present(path: Path) -> bool:
    return any(path.iterdir()) if path.is_dir() else path.exists()


def _install(dataset: Dataset, outputs: list[str], folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    # Inside the data folder, because a rename is atomic only within one file system.
    with tempfile.TemporaryDirectory(prefix=".incomplete-", dir=folder) as scratch_name:
        scratch = Path(scratch_name).resolve()
        archive = _fetch(dataset.source, scratch / f"{dataset.name}.zip")
        unpacked = scratch / "unpacked"
        _unpack(archive, dataset, unpacked)
        for output in outputs:
            (folder / output).parent.mkdir(parents=True, exist_ok=True)
            (unpacked / output).replace(folder / output)


def _fetch(source: RemoteZip, archive: Path) -> Path:
    """Pooch tries again and checks the checksum. It uses the proxy that the environment names."""
    store = pooch.Pooch(
        archive.parent,
        base_url="",
        registry={archive.name: source.checksum},
        urls={archive.name: source.url},
        retry_if_failed=_RETRIES,
    )
    downloader = pooch.HTTPDownloader(
        progressbar=sys.stderr.isatty(), chunk_size=_CHUNK_BYTES, timeout=_TIMEOUT_SECONDS
    )
    try:
        store.fetch(archive.name, downloader=downloader)
    except requests.exceptions.ProxyError as error:
        raise DownloadError(
            f"the proxy did not pass on the request for {source.url}. Check HTTPS_PROXY."
        ) from error
    except requests.exceptions.SSLError as error:
        raise DownloadError(
            f"no secure connection could be made ({error}). If your network has its own "
            "certificate, name its file in REQUESTS_CA_BUNDLE."
        ) from error
    except (requests.ConnectionError, requests.Timeout) as error:
        raise DownloadError(f"{source.url} cannot be reached. Is this machine online?") from error
    except requests.exceptions.ChunkedEncodingError as error:
        raise DownloadError(f"the connection to {source.url} broke off.") from error
    except ValueError as error:  # Pooch's error for a wrong checksum.
        raise DownloadError(str(error)) from error
    return archive


def _unpack(archive: Path, dataset: Dataset, folder: Path) -> None:
    """Write the wanted members as plain files. Reading each one checks its CRC."""
    try:
        with zipfile.ZipFile(archive) as zipped:
            targets = {
                member: (folder / match.expand(template)).resolve()
                for member in zipped.namelist()
                for pattern, template in dataset.members.items()
                if not member.endswith("/") and (match := re.fullmatch(pattern, member))
            }
            for member, target in tqdm(targets.items(), desc="unpacking", disable=None):
                if not any(target.is_relative_to(folder / output) for output in dataset.outputs):
                    raise DownloadError(f"the zip file's member {member!r} leaves its folder.")
                target.parent.mkdir(parents=True, exist_ok=True)
                with zipped.open(member) as packed, target.open("wb") as file:
                    shutil.copyfileobj(packed, file)
    except (zipfile.BadZipFile, zlib.error, EOFError) as error:
        raise DownloadError(f"what arrived is not a sound zip file ({error}).") from error
    for pattern in dataset.required:
        if not any(folder.glob(pattern)):
            raise DownloadError(f"the zip file has nothing for {pattern}.")
