"""What a stranger's archive may not do. Each one here would at most make a file of the test's."""

import gzip
import io
import json
import shutil
import sys
import tarfile
import zipfile
from pathlib import Path
from typing import get_args, get_origin

import numpy as np
import pytest
import spacy
import torch
from allennlp.common import FromParams, Lazy, Registrable
from allennlp.common.from_params import infer_constructor_params
from allennlp.modules import Seq2SeqEncoder

import framesem_allennlp
from framesem_allennlp import ArchiveError, FramesemError, plugin  # noqa: F401
from framesem_allennlp.cli.main import main
from framesem_allennlp.pipeline import unpacking
from framesem_allennlp.pipeline.load_options import LoadOptions
from framesem_allennlp.pipeline.vetting import Vetter
from tests.release.stored import RELEASE

ADVICE = "--trust-archive"
TOKEN_ENCODER = "model.encoder.token_encoder"


@pytest.fixture
def marker(tmp_path):
    """What a harmless archive makes, if it is let."""
    return tmp_path / "marker"


@pytest.fixture
def edited(tmp_path, monkeypatch):
    """The folder of a stored archive, with new values at the dotted places of its config."""
    monkeypatch.chdir(RELEASE)

    def make(name, changes=()):
        folder = tmp_path / "archive"
        with tarfile.open(f"archives/{name}.tar.gz") as archive:
            archive.extractall(folder, filter="data")
        config = json.loads((folder / "config.json").read_text())
        for place, value in dict(changes).items():
            *steps, last = place.split(".")
            inner = config
            for step in steps:
                inner = inner[int(step) if isinstance(inner, list) else step]
            inner[last] = value
        (folder / "config.json").write_text(json.dumps(config))
        return folder

    return make


@pytest.fixture
def module(tmp_path, marker, monkeypatch):
    """Installs the package `extension`, whose import makes the marker."""

    def install(source):
        folder = tmp_path / "installed/extension"
        folder.mkdir(parents=True)
        (folder / "__init__.py").write_text(f"open({str(marker)!r}, 'w').close()")
        (folder / "parts.py").write_text(source)
        monkeypatch.syspath_prepend(folder.parent)

    yield install
    for name in ("extension", "extension.parts"):
        sys.modules.pop(name, None)


def packed(folder, *extra):
    path = folder.with_suffix(".tar.gz")
    with tarfile.open(path, "w:gz") as archive:
        for each in sorted(folder.iterdir()):
            archive.add(each, each.name)
        for each in extra:
            archive.addfile(each, io.BytesIO(bytes(each.size)))
    return path


def entry(name, **fields):
    member = tarfile.TarInfo(name)
    for key, value in fields.items():
        setattr(member, key, value)
    return member


def refused(path, message):
    with pytest.raises(ArchiveError, match=message) as error:
        framesem_allennlp.load(path)
    assert Path(path).name in str(error.value)


def making_folder(marker):
    return {"type": "os.makedirs", "name": str(marker)}


@pytest.mark.parametrize(
    ("name", "place"),
    [
        ("frames", "model"),
        ("frames", "vocabulary"),
        ("frames", TOKEN_ENCODER),
        ("frames", "model.token_features.learned"),
        ("frames", "model.resources"),
        ("bundle", "model.stages.frames"),
        ("bundle", "model.stages.frames.encoder.token_encoder"),
        ("ensemble", "model.members.1.encoder.token_encoder"),
        ("dependency", "model.syntax.parser"),
        ("joint-adapters", "model.arguments.cost"),
        ("joint-adapters", "model.frames"),
    ],
)
def test_no_place_in_a_config_can_call_a_function(name, place, edited, marker):
    refused(edited(name, {place: making_folder(marker)}), rf"`{place}` is 'os.makedirs'.*{ADVICE}")

    assert not marker.exists()


def composed(encoders):
    return {TOKEN_ENCODER: {"type": "compose", "encoders": encoders}}


def activated(activations):
    """AllenNLP takes either one activation or a list of them."""
    return {TOKEN_ENCODER: {"type": "feedforward", "feedforward": {"activations": activations}}}


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({TOKEN_ENCODER: "os.getcwd"}, "not a kind of Seq2SeqEncoder"),
        ({TOKEN_ENCODER: "collections.OrderedDict"}, "not a kind of Seq2SeqEncoder"),
        ({TOKEN_ENCODER: "lsmt"}, "not a registered Seq2SeqEncoder"),
        ({TOKEN_ENCODER: {"type": ["lstm"]}}, "must be a name"),
        (composed(["os.getcwd"]), r"encoders.0` is 'os.getcwd'"),
        (composed({"os.getcwd": 1}), "must be a list"),
        (activated("os.getcwd"), "not a kind of Activation"),
        (activated(["relu", "os.getcwd"]), "not a kind of Activation"),
        (activated({"os.getcwd": 1, "type": "relu"}), "would take for a class"),
        ({"model": {"type": "from_archive", "archive_file": "other"}}, "not a model of ours"),
        ({"model": {"type": "basic_classifier"}}, "not a model of ours"),
        ({"model.encoder": {"_pretrained": {"archive_file": "other"}}}, "loads another archive"),
        ({"model.serialization_dir": "other"}, "another folder"),
        ({"model.resources.serialization_dir": "other"}, "another folder"),
        ({"model.vocab": {"type": "from_files", "directory": "other"}}, "AllenNLP's Vocabulary"),
    ],
)
def test_a_config_is_refused_with_the_place_and_the_reason(changes, message, edited):
    refused(edited("frames", changes), message)


def test_a_stage_of_a_bundle_cannot_be_another_archive(edited):
    stage = {"type": "from_archive", "archive_file": "archives/frames.tar.gz"}

    refused(edited("bundle", {"model.stages.frames": stage}), "not a model of ours")


def test_jsonnet_runs_only_with_trust(edited, tmp_path):
    folder = edited("frames")
    (folder / "config.json").rename(tmp_path / "outside.json")
    (folder / "config.json").write_text(f"import {str(tmp_path / 'outside.json')!r}")

    refused(packed(folder), "not plain JSON")
    assert framesem_allennlp.load(packed(folder), trust_archive=True).lexicon.frames


def test_nothing_but_the_model_is_built(edited, marker):
    others = ("dataset_reader", "validation_dataset_reader", "data_loader", "trainer")

    framesem_allennlp.load(edited("frames", dict.fromkeys(others, making_folder(marker))))

    assert not marker.exists()


OWN_ENCODER = """
from framesem_allennlp.encoders.bilstm import Seq2SeqEncoder
from allennlp import modules

class Mine(modules.Seq2SeqEncoder.by_name("framesem_bilstm"), Seq2SeqEncoder):
    pass

class Child(Mine):
    pass

class Other(dict):
    pass
"""


@pytest.mark.parametrize("name", ["parts.Other", "parts.Absent", "absent.Mine", "Mine"])
def test_a_module_is_not_imported_to_see_what_it_has(name, module, edited, marker):
    module(OWN_ENCODER)

    refused(edited("frames", {f"{TOKEN_ENCODER}.type": f"extension.{name}"}), "not a kind of")

    assert not marker.exists()


def test_a_users_own_class_loads_by_its_module(module, edited):
    module(OWN_ENCODER)
    folder = edited("frames", {f"{TOKEN_ENCODER}.type": "extension.parts.Child"})

    assert "Child" in repr(framesem_allennlp.load(folder)._model)


def test_a_module_that_is_missing_is_not_blamed_on_trust(edited):
    with pytest.raises(ArchiveError, match=r"Python cannot find.*PYTHONPATH\.$"):
        framesem_allennlp.load(edited("frames", {f"{TOKEN_ENCODER}.type": "mislaid.Mine"}))


def test_a_users_own_class_loads_by_its_registered_name(edited, monkeypatch):
    class Mine(Seq2SeqEncoder.by_name("framesem_bilstm")):
        pass

    monkeypatch.setitem(Registrable._registry[Seq2SeqEncoder], "mine", (Mine, None))
    folder = edited("frames", {f"{TOKEN_ENCODER}.type": "mine"})

    assert "Mine" in repr(framesem_allennlp.load(folder)._model)


def test_an_archive_cannot_bring_the_module_that_it_names(edited, monkeypatch):
    folder = edited("frames", {f"{TOKEN_ENCODER}.type": "brought.Mine"})
    (folder / "brought.py").write_text(OWN_ENCODER)
    monkeypatch.syspath_prepend(folder)

    refused(folder, "inside the archive's own folder")
    assert "brought" not in sys.modules


def test_allennlps_plain_layers_are_allowed(tmp_path):
    layers = {"input_dim": 4, "num_layers": 1, "hidden_dims": 4, "activations": "relu"}
    config = {
        "type": "compose",
        "encoders": [
            {"type": "lstm", "input_size": 4, "hidden_size": 4},
            {"type": "feedforward", "feedforward": layers},
        ],
    }

    vetted = Vetter(tmp_path).component(config, Seq2SeqEncoder, "encoder")

    assert vetted["encoders"][0] == config["encoders"][0]
    assert vetted["encoders"][1]["feedforward"]["activations"] == {"type": "relu"}


def test_a_new_component_is_checked_with_its_defaults_and_loses_its_training_keys(tmp_path):
    class Head(Registrable):
        default_implementation = "usual"

    @Head.register("usual")
    class Usual(Head):
        training_only = ("cache",)

        def __init__(self, encoder: Seq2SeqEncoder, cache: str = "", initializer=None): ...

    class Whole(FromParams):
        def __init__(self, heads: list[Lazy[Head]]): ...

    def vetted(**head):
        return Vetter(tmp_path).component({"heads": [head]}, Whole, "whole")

    try:
        kept = vetted(encoder="lstm", cache="folder", initializer={"regexes": []})
        assert kept == {"heads": [{"encoder": {"type": "lstm"}}]}
        with pytest.raises(ArchiveError, match=r"whole.heads.0.encoder` is 'os.getcwd'"):
            vetted(encoder="os.getcwd")
    finally:
        del Registrable._registry[Head]


REVIEWED_STRINGS = {
    # Only `store_once` opens these, which it never does for an untrusted archive.
    "Resources": {"lexicon", "vectors", "tagger_data", "held_out", "sense_evidence"},
    "Definitions": {"encoder"},
    "EncodedWords": {"encoder"},
    "SemaforFrames": {"wordnet"},
    # It is built only as an `initializer`, which loading leaves out.
    "EarlierRun": {"archive", "encoder_cache", "only"},
    # It is no part of a model, and its arguments come from the user's `--predictor-args`.
    "RecordPredictor": {"words"},
    # These are checked before they are opened.
    "PretrainedEncoder": {"name"},
    "SpacyParser": {"pipeline"},
    "BeneparParser": {"model"},
    "ConlluFiles": {"files"},
    "BracketFiles": {"files"},
    # These are not paths.
    "DependencyParser": {"name"},
    "PhraseParser": {"name"},
    "SyntaxFeatures": {"labels", "namespace"},
    "LexiconEmbedder": {"relations"},
}


def test_every_string_that_a_model_takes_has_been_reviewed():
    """It may be a path. Put a new one in the class's `training_only`, or above with its reason."""

    def family(base):
        return {base}.union(*map(family, base.__subclasses__()))

    def takes_strings(annotation):
        values = get_args(annotation)[get_origin(annotation) is dict :]
        return annotation in (str, Path) or any(map(takes_strings, values))

    unreviewed = {
        f"{component.__name__}.{name}"
        for component in family(FromParams)
        if component.__module__.startswith("framesem_allennlp.")
        and not component.__module__.startswith("framesem_allennlp.training.")
        for name, parameter in infer_constructor_params(component).items()
        if takes_strings(parameter.annotation)
        and name not in ("serialization_dir", *getattr(component, "training_only", ()))
        and name not in REVIEWED_STRINGS.get(component.__name__, ())
    }

    assert not unreviewed


@pytest.mark.parametrize(
    ("name", "missing"),
    [
        ("bundle", "stages/frames/resources/lexicon.json"),
        ("ensemble", "members/1/resources/vectors.npy"),
        ("frames", "resources/tagger.crfsuite.xz"),
        ("dependency", "resources/dependency_parser.json"),
        ("joint-adapters", "resources/definitions.npy"),
    ],
)
def test_a_missing_resource_is_not_made_from_the_configs_paths(name, missing, edited):
    folder = edited(name)
    (folder / missing).unlink()
    (folder / "weights.th").rename(folder / "best.th")

    refused(folder, f"lacks the file resources/{Path(missing).name}")
    assert not (folder / missing).exists()


class MakesFolder:
    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return Path.mkdir, (self.path,)


@pytest.mark.parametrize("zipped", [True, False])
def test_weights_are_never_unpickled(zipped, edited, marker, monkeypatch):
    monkeypatch.setenv("TORCH_FORCE_NO_WEIGHTS_ONLY_LOAD", "1")
    folder = edited("frames")
    weights = {"weight": MakesFolder(marker)}
    torch.save(weights, folder / "weights.th", _use_new_zipfile_serialization=zipped)

    refused(folder, "more than tensors" if zipped else "not a file of weights")
    assert not marker.exists()


def test_vectors_are_never_unpickled(edited, marker):
    folder = edited("frames")
    np.save(folder / "resources/vectors.npy", np.array([MakesFolder(marker)]))

    refused(folder, "allow_pickle")
    assert not marker.exists()


def test_weights_may_not_hide_their_size(edited):
    folder = edited("frames")
    with zipfile.ZipFile(folder / "weights.th", "w", zipfile.ZIP_DEFLATED) as weights:
        weights.writestr("archive/data/0", bytes(2**20))

    refused(folder, "compressed a second time")


def test_a_vocabulary_may_not_be_an_archive(edited):
    folder = edited("bundle")
    shutil.rmtree(folder / "stages/frames/vocabulary")
    shutil.copy("archives/frames.tar.gz", folder / "stages/frames/vocabulary")

    refused(packed(folder), "vocabulary' is not a folder")


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"name": "../marker"}, "outside its folder"),
        ({"name": "{marker}"}, "outside its folder"),
        ({"type": tarfile.SYMTYPE, "linkname": "{marker}"}, "not a plain file"),
        ({"type": tarfile.LNKTYPE, "linkname": "{marker}"}, "leads out of it"),
        ({"type": tarfile.LNKTYPE, "linkname": "../marker"}, "leads out of it"),
        ({"type": tarfile.FIFOTYPE}, "not a plain file"),
        ({"pax_headers": {"comment": "x" * 2**21}}, "overlong header"),
    ],
)
def test_only_plain_files_are_unpacked(fields, message, edited, marker, tmp_path, monkeypatch):
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    fields = {k: x.format(marker=marker) if isinstance(x, str) else x for k, x in fields.items()}

    refused(packed(edited("frames"), entry(**{"name": "extra"} | fields)), message)

    assert {path.name for path in tmp_path.iterdir()} == {"archive", "archive.tar.gz"}


def test_an_unpacked_archive_may_not_link_to_other_files(edited, tmp_path):
    folder = edited("frames")
    (tmp_path / "private.txt").write_text("@@UNKNOWN@@\n")
    (folder / "vocabulary/private.txt").symlink_to(tmp_path / "private.txt")

    refused(folder, "leads out of it")


@pytest.mark.parametrize("filler", ["file", "links", "padding", "count"])
def test_the_unpacked_size_is_limited_unless_it_is_trusted(filler, edited, monkeypatch):
    monkeypatch.setattr(unpacking, "FREE_BYTES", 2**20)
    monkeypatch.setattr(unpacking, "MOST_FILES", 100)
    folder = edited("frames")
    framesem_allennlp.load(packed(folder))
    links = [entry(f"link{n}", type=tarfile.LNKTYPE, linkname="zeros") for n in range(32)]
    extra = {
        "file": [entry("zeros", size=2**24)],
        "links": [entry("zeros", size=2**19), *links],
        "count": [entry(f"empty{n}") for n in range(100)],
    }
    path = packed(folder, *extra.get(filler, ()))
    if filler == "padding":
        path.write_bytes(path.read_bytes() + gzip.compress(bytes(2**24)))

    refused(path, "over 100 files" if filler == "count" else "would unpack to over")
    assert framesem_allennlp.load(path, trust_archive=True).lexicon.frames


def own_encoder(folder, marker, **config):
    shutil.copytree(RELEASE / "encoder", folder)
    (folder / "code.py").write_text(f"open({str(marker)!r}, 'w').close()")
    config = json.loads((folder / "config.json").read_text()) | config
    (folder / "config.json").write_text(json.dumps(config))
    return str(folder)


@pytest.mark.parametrize(
    ("config", "message"),
    [
        ({"model_type": "own", "auto_map": {"AutoConfig": "code.Config"}}, "code of its own"),
        ({"_attn_implementation_internal": "./absent/kernel"}, "code from elsewhere"),
        ({"quantization_config": {"quant_method": "own"}}, "code from elsewhere"),
    ],
)
def test_an_encoders_own_code_is_not_run(config, message, edited, marker, tmp_path, monkeypatch):
    monkeypatch.setattr("builtins.input", lambda _: "y")
    name = own_encoder(tmp_path / "encoder", marker, **config)

    refused(edited("joint-adapters", {"model.encoder.name": name}), message)
    assert not marker.exists()


def test_an_encoder_may_not_lead_to_another(edited, marker, tmp_path):
    name = own_encoder(tmp_path / "encoder", marker)
    Path(name, "adapter_config.json").write_text('{"base_model_name_or_path": "encoder"}')

    refused(edited("joint-adapters", {"model.encoder.name": name}), "loads another model")


def test_an_encoder_is_a_models_folder_outside_the_archive(edited, marker, tmp_path):
    refused(edited("joint-adapters", {"model.encoder.name": "inputs.jsonl"}), "not the folder of")

    inside = own_encoder(tmp_path / "archive/encoder", marker)
    refused(edited("joint-adapters", {"model.encoder.name": inside}), "inside the archive")


def parse_with(edited, name, parser):
    given = {"text": "Nora handed it.", "frames": [{"frame": "Giving", "target": [[5, 11]]}]}
    return framesem_allennlp.load(edited(name, {"model.syntax.parser": parser}))(given)


def test_a_package_that_is_no_spacy_pipeline_is_not_imported(edited, module, marker, tmp_path):
    module("")
    (tmp_path / "installed/extension-1.dist-info").mkdir()
    (tmp_path / "installed/extension-1.dist-info/METADATA").write_text("Name: extension\n")

    with pytest.raises(ArchiveError, match="'extension' is not a spaCy pipeline"):
        parse_with(edited, "dependency", {"type": "spacy", "pipeline": "extension"})
    assert not marker.exists()


@pytest.mark.parametrize(
    ("config", "message"),
    [
        (None, "not a spaCy pipeline"),
        ('[components]\n[components.parser]\nsource = "other"', "loads other models"),
        ("[components]\n[components.framesem]\ntrust_archive = true", "loads other models"),
        ('[nlp]\n[nlp.after_creation]\n@callbacks = "other"', "runs callbacks"),
    ],
)
def test_a_spacy_folder_must_be_a_plain_pipeline(config, message, edited, tmp_path):
    (tmp_path / "meta.json").write_text('{"lang": "en", "pipeline": ["parser"]}')
    if config:
        (tmp_path / "config.cfg").write_text(config)

    with pytest.raises(ArchiveError, match=message):
        parse_with(edited, "dependency", {"type": "spacy", "pipeline": str(tmp_path)})


@pytest.mark.parametrize("installed", [False, True])
def test_a_real_spacy_pipeline_is_used(installed, edited, module, tmp_path, monkeypatch):
    monkeypatch.setenv("FRAMESEM_CACHE", str(tmp_path / "cache"))
    module("")
    package = tmp_path / "installed/extension"
    nlp = spacy.blank("en")
    nlp.add_pipe("parser").add_label("nsubj")
    nlp.initialize()
    nlp.to_disk(package / "en_pipeline-0.0.0")
    shutil.copy(package / "en_pipeline-0.0.0/meta.json", package)
    (package / "__init__.py").write_text(
        "from spacy.util import load_model_from_init_py\n"
        "load = lambda **options: load_model_from_init_py(__file__, **options)"
    )
    (tmp_path / "installed/extension-1.dist-info").mkdir()
    (tmp_path / "installed/extension-1.dist-info/METADATA").write_text("Name: extension\n")
    name = "extension" if installed else str(package / "en_pipeline-0.0.0")

    parse = parse_with(edited, "dependency", {"type": "spacy", "pipeline": name})

    assert [frame.frame for frame in parse.frames] == ["Giving"]


@pytest.mark.parametrize(
    ("config", "message"),
    [
        ({}, "not a benepar model"),
        ({"benepar": {}, "auto_map": {}}, "code of its own"),
        ({"benepar": {}}, "more than tensors"),
    ],
)
def test_a_benepar_folder_must_be_a_plain_model(config, message, edited, marker, tmp_path):
    (tmp_path / "config.json").write_text(json.dumps(config))
    torch.save(MakesFolder(marker), tmp_path / "benepar_model.bin")

    with pytest.raises(ArchiveError, match=message):
        parse_with(edited, "phrase", {"type": "benepar", "model": str(tmp_path)})
    assert not marker.exists()


@pytest.mark.parametrize(("name", "kind"), [("dependency", "conllu"), ("phrase", "brackets")])
def test_a_file_that_holds_no_parses_is_not_quoted(name, kind, edited, tmp_path):
    (tmp_path / "private").write_text("a-secret-line (a-secret-word\n")

    with pytest.raises(ArchiveError, match="not a file of parses") as error:
        parse_with(edited, name, {"type": kind, "files": [str(tmp_path / "private")]})
    assert "secret" not in str(error.value) and error.value.__cause__ is None


def test_parses_are_not_read_from_standard_input(edited):
    with pytest.raises(FramesemError, match="no such file"):
        parse_with(edited, "dependency", {"type": "conllu", "files": ["-"]})


@pytest.fixture
def calling(edited, marker):
    return str(packed(edited("frames", {TOKEN_ENCODER: making_folder(marker)})))


@pytest.mark.parametrize(
    "words", ["parse --text Hello --model", "bundle -o {out}", "ensemble -o {out}"]
)
def test_a_command_refuses_unless_it_is_told_to_trust(words, calling, marker, tmp_path, capsys):
    command = [*words.format(out=tmp_path / "out.tar.gz").split(), calling]

    assert main(command) == 2
    assert ADVICE in capsys.readouterr().err and not marker.exists()

    main([*command, ADVICE])
    assert marker.exists()


@pytest.mark.parametrize("words", ["parse --workers 2 --text Hello", "serve --port 0"])
@pytest.mark.parametrize("trust", [False, True])
def test_workers_are_told_whether_to_trust(words, trust, monkeypatch):
    if words.startswith("serve"):
        pytest.importorskip("uvicorn")
    told = []

    def pool(count, loading):
        told.append(loading)
        raise FramesemError("Far enough.")

    monkeypatch.setattr("framesem_allennlp.serving.workers.WorkerPool", pool)

    assert main([*words.split(), *[ADVICE] * trust]) == 2
    assert told == [LoadOptions(trust_archive=trust)]


def test_a_ray_actor_refuses_unless_it_is_told_to_trust(calling, marker):
    from framesem_allennlp.serving.cluster import _Actor

    assert ADVICE in str(_Actor(None, LoadOptions(calling).with_absolute_paths())._parse("file"))
    assert not marker.exists()

    _Actor(None, LoadOptions(calling, trust_archive=True).with_absolute_paths())._parse("file")
    assert marker.exists()


def test_the_spacy_component_refuses_unless_it_is_told_to_trust(calling, marker):
    with pytest.raises(ArchiveError, match="trust_archive=True"):
        spacy.blank("en").add_pipe("framesem", config={"model": calling})
    assert not marker.exists()

    with pytest.raises(ArchiveError):
        spacy.blank("en").add_pipe("framesem", config={"model": calling, "trust_archive": True})
    assert marker.exists()


@pytest.mark.parametrize("name", ["frames", "joint-adapters"])
def test_calibrating_checks_the_reader_that_it_builds(name, edited, marker, tmp_path, capsys):
    folder = edited(name, {"validation_dataset_reader": making_folder(marker)})
    command = ["bundle", folder, "--calibrate", "inputs.jsonl", "-o", tmp_path / "out.tar.gz"]

    assert main(list(map(str, command))) == 2
    assert "not a kind of DatasetReader" in capsys.readouterr().err and not marker.exists()
