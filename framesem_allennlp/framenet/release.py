"""The folder of a FrameNet release: its files, and which documents make each split."""

import re
from functools import cached_property
from pathlib import Path

from framesem_allennlp.annotations import Frame
from framesem_allennlp.errors import CorpusError
from framesem_allennlp.files.json_values import parse_json
from framesem_allennlp.files.lines import read_text
from framesem_allennlp.files.report import Report
from framesem_allennlp.framenet.xml_files import read_xml

SPLITS = ("train", "dev", "test", "exemplars")

DEV_DOCUMENTS = (
    "ANC__110CYL072",
    "KBEval__MIT",
    "LUCorpus-v0.3__20000415_apw_eng-NEW",
    "LUCorpus-v0.3__ENRON-pearson-email-25jul02",
    "Miscellaneous__Hijack",
    "NTI__NorthKorea_NuclearOverview",
    "NTI__WMDNews_062606",
    "PropBank__TicketSplitting",
)
TEST_DOCUMENTS = (
    "ANC__110CYL067",
    "ANC__110CYL069",
    "ANC__112C-L013",
    "ANC__IntroHongKong",
    "ANC__StephanopoulosCrimes",
    "ANC__WhereToHongKong",
    "KBEval__atm",
    "KBEval__Brandeis",
    "KBEval__cycorp",
    "KBEval__parc",
    "KBEval__Stanford",
    "KBEval__utd-icsi",
    "LUCorpus-v0.3__20000410_nyt-NEW",
    "LUCorpus-v0.3__AFGP-2002-602187-Trans",
    "LUCorpus-v0.3__enron-thread-159550",
    "LUCorpus-v0.3__IZ-060316-01-Trans-1",
    "LUCorpus-v0.3__SNO-525",
    "LUCorpus-v0.3__sw2025-ms98-a-trans.ascii-1-NEW",
    "Miscellaneous__Hound-Ch14",
    "Miscellaneous__SadatAssassination",
    "NTI__NorthKorea_Introduction",
    "NTI__Syria_NuclearOverview",
    "PropBank__AetnaLifeAndCasualty",
)


class Release:
    def __init__(self, folder: Path) -> None:
        if not folder.exists():
            raise CorpusError(
                f"The FrameNet release {folder} does not exist. "
                "`framesem download` fetches data/fndata-1.5 and data/fndata-1.7."
            )
        if not is_release(folder):
            inside = [path for path in sorted(folder.glob("*/")) if is_release(path)]
            raise CorpusError(
                f"{folder} is not a FrameNet release: it has no frame/ or fulltext/ folder."
                + (f" Did you mean {inside[0]}?" if inside else "")
            )
        self.folder = folder
        self._roles: dict[str, frozenset[str]] = {}

    @cached_property
    def name(self) -> str:
        """What the release calls itself, since users rename folders."""
        readme = self.folder / "README.txt"
        content = readme.read_bytes() if readme.is_file() else b""
        found = re.search(rb"Release (\d+(?:\.\d+)+) of the FrameNet", content)
        return f"FrameNet {found[1].decode()}" if found else self.folder.resolve().name

    def files(self, subfolder: str) -> list[Path]:
        """The XML files of `frame`, `fulltext` or `lu`, in order of name. There is at least one."""
        files = self._files(subfolder)
        if not files:
            raise CorpusError(
                f"{self.folder / subfolder} is missing or holds no XML file. "
                "Unpack the whole release."
            )
        return files

    def documents(self, split: str) -> list[Path]:
        """The full-text files of `train`, `dev` or `test`."""
        files = {path.stem: path for path in self.files("fulltext")}
        listed = self._listed_documents()
        # Whichever split is asked for: a renamed test document would otherwise be trained on.
        for name, documents in listed.items():
            if missing := [document for document in documents if document not in files]:
                raise CorpusError(
                    f"{self.folder / 'fulltext'} lacks {len(missing)} of the {name} split's "
                    f"documents: {', '.join(document + '.xml' for document in missing)}. "
                    "Restore them, or list your own splits in splits.json."
                )
        if split in listed:
            return [files[document] for document in listed[split]]
        held_out = {*listed["dev"], *listed["test"]}
        return [path for document, path in files.items() if document not in held_out]

    def lacks_unit_file(self, unit_id: str | None) -> bool:
        """False if the release came with no `lu` folder at all."""
        return bool(self._unit_files) and f"lu{unit_id}" not in self._unit_files

    def count_undefined(self, frame: Frame, report: Report) -> None:
        roles = self._roles_of(frame.frame or "")
        if not roles:
            report.keep("targets whose frame is not defined")
            return
        for argument in frame.arguments:
            if argument.role not in roles:
                report.keep(f"arguments in the undefined role {frame.frame}.{argument.role}")

    def _roles_of(self, frame: str) -> frozenset[str]:
        """None at all, for a frame that has no file."""
        if frame not in self._roles:
            path = self._frame_files.get(frame)
            roles = [] if path is None else read_xml(path, "frame").iterchildren("{*}FE")
            self._roles[frame] = frozenset(role.get("name", "") for role in roles)
        return self._roles[frame]

    @cached_property
    def _unit_files(self) -> frozenset[str]:
        return frozenset(path.stem for path in self._files("lu"))

    @cached_property
    def _frame_files(self) -> dict[str, Path]:
        return {path.stem: path for path in self._files("frame")}

    def _files(self, subfolder: str) -> list[Path]:
        # Hidden files are the `._` copies that macOS adds.
        return sorted((self.folder / subfolder).glob("[!.]*.xml"), key=lambda path: path.name)

    def _listed_documents(self) -> dict[str, list[str]]:
        path = self.folder / "splits.json"
        if not path.exists():
            return {"dev": list(DEV_DOCUMENTS), "test": list(TEST_DOCUMENTS)}
        try:
            value = parse_json(read_text(path))
        except ValueError as error:
            raise CorpusError(f"{path} is not valid JSON: {error}") from None
        if not (
            type(value) is dict
            and value.keys() == {"dev", "test"}
            and all(isinstance(names, list) for names in value.values())
            and all(isinstance(name, str) for names in value.values() for name in names)
        ):
            raise CorpusError(
                f'{path} must hold exactly {{"dev": [...], "test": [...]}}, '
                "each a list of the names of files in fulltext/."
            )
        listed = {
            split: [name.removesuffix(".xml") for name in value[split]] for split in ("dev", "test")
        }
        names = listed["dev"] + listed["test"]
        if repeated := [name for name in names if names.count(name) > 1]:
            raise CorpusError(f"{path} lists {repeated[0]!r} twice. Keep one.")
        return listed


def is_release(folder: Path) -> bool:
    return (folder / "frame").is_dir() or (folder / "fulltext").is_dir()
