"""Where the public datasets are, on what terms, and where their files go in the data folder."""

from collections.abc import Mapping
from dataclasses import dataclass


@dataclass(frozen=True)
class NltkPackage:
    """A zip file that NLTK's downloader finds in its index. The default index is NLTK's own."""

    identifier: str
    index_url: str | None = None


@dataclass(frozen=True)
class RemoteZip:
    url: str
    sha256: str | None = None


@dataclass(frozen=True)
class Dataset:
    name: str
    description: str
    terms: str
    source: NltkPackage | RemoteZip
    # A pattern for the zip's member names, and the path in the data folder that it expands to.
    members: Mapping[str, str]
    # The folders or files that the dataset adds. Each appears whole or not at all.
    outputs: tuple[str, ...]
    # Glob patterns that a good copy matches, so that a changed source is noticed.
    required: tuple[str, ...]


def _framenet(release: str, terms: str) -> Dataset:
    folder = f"fndata-{release}"
    return Dataset(
        name=f"framenet-{release}",
        description=f"Berkeley FrameNet {release}, with its exemplars",
        terms=terms,
        source=NltkPackage(f"framenet_v{release.replace('.', '')}"),
        members={r"[^/]+/(.+)": rf"{folder}/\1"},
        outputs=(folder,),
        required=(f"{folder}/frRelation.xml", f"{folder}/frame/*.xml", f"{folder}/fulltext/*.xml"),
    )


def _treebank(
    name: str,
    description: str,
    terms: str,
    source: NltkPackage | RemoteZip,
    tree_folder: str,
    suffix: str,
) -> Dataset:
    folder = f"treebanks/{name}"
    return Dataset(
        name=name,
        description=description,
        terms=terms,
        source=source,
        members={
            rf"[^/]+/{tree_folder}/([^/]+\.{suffix})": rf"{folder}/\1",
            r"[^/]+/(README|LICENSE|LICENSE\.txt)": rf"{folder}/\1",
        },
        outputs=(folder,),
        required=(f"{folder}/*.{suffix}",),
    )


def _repository(name: str, commit: str) -> RemoteZip:
    # GitHub does not promise the same bytes twice, so the commit stands in for a checksum.
    return RemoteZip(f"https://github.com/{name}/archive/{commit}.zip")


_GLOVE_FILES = ("glove.6B.50d.txt", "glove.6B.100d.txt")

DATASETS: tuple[Dataset, ...] = (
    _framenet("1.5", "Non-commercial use only. Credit the FrameNet project."),
    _framenet("1.7", "CC BY 3.0. Credit the FrameNet project."),
    _treebank(
        "wsj-sample",
        "NLTK's sample of the Penn Treebank",
        "(C) LDC 1995. Non-commercial use only.",
        NltkPackage("treebank"),
        tree_folder="combined",
        suffix="mrg",
    ),
    _treebank(
        "masc",
        "Trees of the Manually Annotated Sub-Corpus",
        "Open data of the American National Corpus project. This copy has no licence text.",
        _repository("oanc/PropBankNew", "68b906170f3522f59bf4735fbc3384b2b09bb317"),
        tree_folder="PropBankNew/PennTreeBank",
        suffix="mrg",
    ),
    _treebank(
        "mctb",
        "The Multi-domain Constituency Treebank",
        "MIT licence.",
        _repository(
            "RingoS/multi-domain-parsing-analysis", "8c046c331a3ef2cebb629f03d5b7da6670ac62b0"
        ),
        tree_folder="data/MCTB_en",
        suffix="txt",
    ),
    _treebank(
        "craft",
        "Trees of the CRAFT biomedical corpus, v5.0.2",
        "CC BY 3.0. Credit the CRAFT project.",
        _repository("UCDenver-ccp/CRAFT", "2abe82b8bb8089448b84937d5f61d8c218011322"),
        tree_folder="structural-annotation/treebank/penn",
        suffix="tree",
    ),
    Dataset(
        name="glove",
        description="GloVe 6B word vectors, 50 and 100 dimensions (an 862 MB download)",
        terms="Public domain.",
        source=RemoteZip(
            "https://downloads.cs.stanford.edu/nlp/data/glove.6B.zip",
            sha256="617afb2fe6cbd085c235baf7a465b96f4112bd7f7ccb2b2cbd649fed9cbcf2fb",
        ),
        members={r"(glove\.6B\.(?:50|100)d\.txt)": r"\1"},
        outputs=_GLOVE_FILES,
        required=_GLOVE_FILES,
    ),
)
