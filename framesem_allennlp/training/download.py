"""Fetches public datasets into the folder that the training configs read."""

import hashlib
import logging
import os
import re
import shutil
import tempfile
import zipfile
import zlib
from collections.abc import Iterable
from contextlib import closing
from pathlib import Path
from xml.etree.ElementTree import ParseError

import requests
from nltk import downloader
from tqdm import tqdm

from framesem_allennlp.errors import FramesemError
from framesem_allennlp.training.public_data import Dataset, NltkPackage, RemoteZip

logger = logging.getLogger(__name__)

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
        if isinstance(dataset.source, NltkPackage):
            archive = _fetch_with_nltk(dataset.source, scratch, dataset.name)
        else:
            archive = _fetch_zip(dataset.source, scratch, dataset.name)
        unpacked = scratch / "unpacked"
        _unpack(archive, dataset, unpacked)
        for output in outputs:
            (folder / output).parent.mkdir(parents=True, exist_ok=True)
            (unpacked / output).replace(folder / output)


def _fetch_with_nltk(package: NltkPackage, scratch: Path, label: str) -> Path:
    client = downloader.Downloader(package.index_url, download_dir=str(scratch))
    messages = client.incr_download(package.identifier, download_dir=str(scratch))
    with closing(messages), tqdm(desc=label, total=100, unit="%", disable=None) as progress:
        try:
            for message in messages:
                if isinstance(message, downloader.ErrorMessage):
                    raise DownloadError(
                        f"NLTK's downloader says: {message.message}\nIs this machine online?"
                    )
                if isinstance(message, downloader.ProgressMessage):
                    progress.update(int(message.progress) - progress.n)
                if isinstance(message, downloader.FinishDownloadMessage):
                    # Stop before NLTK unpacks a second copy in its own layout.
                    progress.update(100 - progress.n)
                    return scratch / str(message.package.filename)
        except ParseError as error:
            raise DownloadError(f"NLTK's index is not XML ({error}).") from error
    raise DownloadError(f"NLTK's downloader did not fetch {package.identifier}.")


def _fetch_zip(source: RemoteZip, scratch: Path, label: str) -> Path:
    archive = scratch / "download.zip"
    digest = hashlib.sha256()
    try:
        with requests.get(source.url, stream=True, timeout=_TIMEOUT_SECONDS) as response:
            response.raise_for_status()
            size = int(response.headers.get("Content-Length", 0)) or None
            with (
                archive.open("wb") as file,
                tqdm(desc=label, total=size, unit="B", unit_scale=True, disable=None) as progress,
            ):
                for chunk in response.iter_content(_CHUNK_BYTES):
                    file.write(chunk)
                    digest.update(chunk)
                    progress.update(len(chunk))
    except (requests.ConnectionError, requests.Timeout) as error:
        raise DownloadError(f"{source.url} cannot be reached. Is this machine online?") from error
    except requests.exceptions.ChunkedEncodingError as error:
        raise DownloadError(f"the connection to {source.url} broke off.") from error
    if source.sha256 not in (None, digest.hexdigest()):
        raise DownloadError(
            f"{source.url} has sha256 {digest.hexdigest()}, but {source.sha256} was expected."
        )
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
