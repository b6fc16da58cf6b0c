"""Lists what a user's program may rely on, one name a line, through public calls alone."""

import inspect
import io
import json
import re
from contextlib import redirect_stdout
from typing import get_args
from unittest.mock import patch

import _jsonnet
from allennlp.common import FromParams, Registrable
from allennlp.common.from_params import infer_constructor_params
from allennlp.data.data_loaders import SimpleDataLoader
from allennlp.models import load_archive
from allennlp.training.util import evaluate

import framesem_allennlp
from framesem_allennlp import plugin  # noqa: F401  (registers the components)
from framesem_allennlp.cli.main import main


def run(*arguments, status=0):
    """What a `framesem` command prints."""
    output = io.TextIOWrapper(io.BytesIO(), encoding="utf-8")
    with redirect_stdout(output):
        try:
            returned = main([str(argument) for argument in arguments])
        except SystemExit as ended:
            returned = ended.code
    assert returned == status, arguments
    output.seek(0)
    return output.read()


def config_keys():
    """Such as `Model[framesem_segrnn].cost[softmax_margin].recall_cost`.

    A key is named by its place in a config, because our classes' names are internal.
    """
    for base in list(Registrable._registry):
        if base.__module__.startswith("allennlp."):
            yield from _keys_of_type(base, base.__name__, ())


def _keys_of_type(annotation, place, enclosing):
    for inner in get_args(annotation):
        yield from _keys_of_type(inner, place, enclosing)
    if not inspect.isclass(annotation) or annotation in enclosing:
        return
    enclosing = (*enclosing, annotation)
    if annotation in Registrable._registry:
        for name in annotation.list_available():
            component, constructor = annotation.resolve_class_name(name)
            if _is_ours(component):
                yield f"{place}[{name}]"
                constructor = constructor and getattr(component, constructor)
                yield from _keys_of_class(component, constructor, f"{place}[{name}]", enclosing)
                # A config that names no type gets the default, so its keys hold there too.
                if name == annotation.default_implementation:
                    yield from _keys_of_class(component, constructor, place, enclosing)
    elif issubclass(annotation, FromParams) and _is_ours(annotation):
        yield from _keys_of_class(annotation, None, place, enclosing)


def _keys_of_class(component, constructor, place, enclosing):
    for name, parameter in infer_constructor_params(component, constructor).items():
        if name != "self" and parameter.kind != parameter.VAR_KEYWORD:
            yield f"{place}.{name}"
            if parameter.default is not parameter.empty:
                yield f"{place}.{name} is optional"
            yield from _keys_of_type(parameter.annotation, f"{place}.{name}", enclosing)


def _is_ours(component):
    return component.__module__.startswith("framesem_allennlp.")


def settings(folder):
    for config in folder.rglob("*.jsonnet"):
        snippet = f"std.objectFieldsAll((import {json.dumps(str(config))}).settings)"
        for name in json.loads(_jsonnet.evaluate_snippet("settings", snippet)):
            yield f"{config.relative_to(folder).as_posix()} {name}"


def commands():
    return re.findall(r"^ {4}([a-z][\w-]*)", run("--help"), re.M)


def options():
    for command in ([], *([name] for name in commands())):
        yield " ".join(["framesem", *command])
        for heading in re.findall(r"^  (-\S+(?: \S+)*)", run(*command, "--help"), re.M):
            for option in re.findall(r"(?:^|, )(--?[\w-]+)", heading):
                yield " ".join(["framesem", *command, option])


def choices():
    for command in commands():
        for option, listed in re.findall(r"^  (--\S+) \{(\S+)\}", run(command, "--help"), re.M):
            yield from (f"{command} {option} {choice}" for choice in listed.split(","))


def metrics(release):
    gold = release / "records/own-frames.jsonl"
    lexicon = ("--framenet", release / "records/lexicon.json")
    yield from _json_keys(json.loads(run("score", gold, gold, *lexicon, "--json")), "score ")
    for name in ("targets", "frames", "scaffold", "semafor-frames", "joint-tuned"):
        archive = load_archive(release / f"archives/{name}.tar.gz")
        instances = list(archive.validation_dataset_reader.read(str(release / "inputs.jsonl")))
        loader = SimpleDataLoader(instances, len(instances), vocab=archive.model.vocab)
        yield from (f"evaluate {name} {metric}" for metric in evaluate(archive.model, loader))


def python_names(archive):
    yield from framesem_allennlp.__all__
    parser = framesem_allennlp.load(archive)
    calls = {"load": framesem_allennlp.load, "parser": parser.__call__, "pipe": parser.pipe}
    for call, function in calls.items():
        for place, parameter in enumerate(inspect.signature(function).parameters.values()):
            if parameter.kind != parameter.POSITIONAL_ONLY:
                yield f"{call}({parameter.name}=)"
            if parameter.kind != parameter.KEYWORD_ONLY:
                yield f"{call}({parameter.name}) at {place}"
    parse = parser("Nora handed the ladder to Bob.")
    for value in (parse, parse.frames[0], parse.frames[0].arguments[0]):
        for name in framesem_allennlp.__all__:
            kind = getattr(framesem_allennlp, name)
            if inspect.isclass(kind) and isinstance(value, kind):
                yield from (f"{name}.{attribute}" for attribute in dir(value))
    for name in framesem_allennlp.__all__:
        if framesem_allennlp.FramesemError in getattr(
            getattr(framesem_allennlp, name), "__mro__", ()
        ):
            yield f"{name} is a FramesemError"


def routes(archive):
    """Asks the application that `framesem serve` builds, in place of serving it."""
    from fastapi.testclient import TestClient

    found = []

    def ask(server, sockets=None):
        with TestClient(server.config.app, base_url="http://127.0.0.1") as client:
            found.extend(_answers(client))

    with patch("uvicorn.Server.run", ask):
        run("serve", "--port", "0", "--model", archive)
    return found


def _answers(client):
    record = {"id": 7, "text": "Nora handed the ladder to Bob."}
    requests = [
        *(("GET", path, None) for path in ("/", "/docs", "/health", "/openapi.json")),
        ("GET", "/frames/Giving", None),
        ("GET", "/frames/Unheard_of", None),
        ("POST", "/picture", record),
        ("POST", "/parse", record),
        ("POST", "/parse", [record, {"text": None}]),
        ("POST", "/parse", {"text": None}),
        ("POST", "/parse?keep=nothing&frames=Giving&min_score=0.01", record),
    ]
    for method, path, body in requests:
        response = client.request(method, path, json=body)
        kind = response.headers["content-type"].partition(";")[0]
        answer = f"{method} {path} {response.status_code} {kind}"
        yield answer
        if kind == "application/json" and path != "/openapi.json":
            yield from _json_keys(response.json(), f"{answer} ")
    for path, operations in client.get("/openapi.json").json()["paths"].items():
        for method, operation in operations.items():
            for parameter in operation.get("parameters", ()):
                yield f"{method.upper()} {path} takes {parameter['name']}"


def _json_keys(value, place):
    if isinstance(value, list):
        for item in value:
            yield from _json_keys(item, f"{place}[]")
    elif isinstance(value, dict):
        for key, item in value.items():
            yield f"{place}.{key}"
            yield from _json_keys(item, f"{place}.{key}")
