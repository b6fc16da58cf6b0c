"""Checks a stranger's config before anything is built from it.

It follows the constructors' annotations as AllenNLP will, so it needs no list of our components.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from inspect import Parameter
from itertools import cycle
from pathlib import Path
from types import NoneType, UnionType
from typing import Any, Union, get_args, get_origin

from allennlp.common import Lazy, Registrable
from allennlp.common.from_params import infer_constructor_params
from allennlp.data import Vocabulary
from allennlp.models import Model

from framesem_allennlp.errors import ArchiveError, suggest
from framesem_allennlp.pipeline.class_names import find_subclass, is_absent
from framesem_allennlp.stages.archived_model import ArchivedModel
from framesem_allennlp.stages.trust import refusal

_REFUSED_KEYS = {
    "_pretrained": "loads another archive",
    "serialization_dir": "moves the model's files to another folder",
}
# AllenNLP leaves these out when it loads a model, but not from a list.
_TRAINING_KEYS = ("initializer", "pretrained_file")
# The parts of AllenNLP that only compute. Others open paths or URLs, or run a hub's code.
_PLAIN_LAYERS = (
    "allennlp.modules.attention.",
    "allennlp.modules.feedforward.",
    "allennlp.modules.matrix_attention.",
    "allennlp.modules.maxout.",
    "allennlp.modules.seq2seq_encoders.",
    "allennlp.modules.seq2vec_encoders.boe_encoder.",
    "allennlp.modules.seq2vec_encoders.cls_pooler.",
    "allennlp.modules.seq2vec_encoders.cnn_encoder.",
    "allennlp.modules.seq2vec_encoders.cnn_highway_encoder.",
    "allennlp.modules.seq2vec_encoders.pytorch_seq2vec_wrapper.",
    "allennlp.modules.span_extractors.",
    "allennlp.nn.activations.",
    "allennlp.nn.regularizers.",
)


class Vetter:
    """Gives a config again without its keys for training, or raises ArchiveError.

    A component lists in its attribute `training_only` the keys that a trained model does without.
    """

    def __init__(self, archive: Path) -> None:
        self._archive = archive.resolve()

    def for_loading(self, config: Mapping[str, Any]) -> dict[str, Any]:
        """All that `Model.load` reads of a whole config."""
        vocabulary = config.get("vocabulary") or {}
        # Whatever its type, only that class's `from_files` is called, on the archive's folder.
        self._choose(vocabulary, Vocabulary, "vocabulary")
        kept = ("type", "padding_token", "oov_token")
        return {
            "model": self.component(config["model"], Model, "model"),
            "vocabulary": {key: vocabulary[key] for key in kept if key in vocabulary},
        }

    def component(self, config: Any, expected: type, place: str) -> Any:
        if isinstance(config, str):
            config = {"type": config}
        _check_shape(config, dict, place)
        chosen, constructor = self._choose(config, expected, place)
        if issubclass(chosen, Model) and not issubclass(chosen, ArchivedModel):
            raise refusal(f"Its `{place}` is {config.get('type')!r}, which is not a model of ours.")
        module = f"{chosen.__module__}."
        if module.startswith("allennlp.") and not module.startswith(_PLAIN_LAYERS):
            raise refusal(f"Its `{place}` is AllenNLP's {chosen.__name__}, which may open files.")
        parameters: Mapping[str, Parameter] = {}
        if hasattr(chosen, "from_params"):
            parameters = infer_constructor_params(
                chosen, constructor and getattr(chosen, constructor)
            )
        left_out = (*_TRAINING_KEYS, *getattr(chosen, "training_only", ()))
        return {
            key: self._value(
                value,
                parameters[key].annotation if key in parameters else Any,
                f"{place}.{key}",
                in_model=issubclass(chosen, Model),
            )
            for key, value in _entries(config, place)
            if key not in left_out
        }

    def _choose(self, config: Mapping[str, Any], expected: Any, place: str) -> tuple[Any, Any]:
        """The class that AllenNLP would take, and the name of its constructor if it has another."""
        registered = Registrable._registry.get(expected)
        if registered is None:
            if "." in str(config.get("type")):
                raise refusal(f"Its `{place}` is {config['type']!r}, where no class is expected.")
            return expected, None
        name = config.get("type", expected.default_implementation)
        _check_shape(name, str, f"{place}.type")
        if name in registered:
            return registered[name]
        if "." not in name:
            raise ArchiveError(
                f"Its `{place}` is {name!r}, which is not a registered {expected.__name__}."
                + (suggest(name, registered) or " If it is your own, import its module first.")
            )
        if is_absent(name):
            raise ArchiveError(
                f"Its `{place}` is {name!r}, whose module Python cannot find. "
                "If it is your own, install it or add its folder to PYTHONPATH."
            )
        if found := find_subclass(name, expected, self._archive):
            return found, None
        raise refusal(f"Its `{place}` is {name!r}, which is not a kind of {expected.__name__}.")

    def _value(self, value: Any, annotation: Any, place: str, *, in_model: bool) -> Any:
        origin, arguments = get_origin(annotation), get_args(annotation)
        if value is None:
            return None
        if origin is Lazy:
            return self._value(value, arguments[0], place, in_model=in_model)
        if hasattr(annotation, "from_params"):
            return self.component(value, origin or annotation, place)
        if origin in (Union, UnionType):
            for each in _tried_in_turn(arguments, value, place):
                value = self._value(value, each, place, in_model=in_model)
            return value
        if _has_component(annotation):
            # Given a mapping in place of a list, AllenNLP would take its keys for types.
            _check_shape(value, dict if issubclass(origin, Mapping) else list, place)
        if isinstance(value, list):
            kinds = cycle([x for x in arguments if x is not ...] or [Any])
            return [
                self._value(item, next(kinds), f"{place}.{number}", in_model=in_model)
                for number, item in enumerate(value)
            ]
        if not isinstance(value, dict):
            return value
        if "type" in value and not _has_component(annotation):
            # No annotation says what will be built. A model that holds others builds them itself.
            if in_model:
                return self.component(value, Model, place)
            if "." in str(value["type"]):
                raise refusal(f"Its `{place}` is {value['type']!r}, where no class is expected.")
        kind = arguments[-1] if arguments else Any
        return {
            key: self._value(item, kind, f"{place}.{key}", in_model=in_model)
            for key, item in _entries(value, place)
        }


def _tried_in_turn(choices: Sequence[Any], value: Any, place: str) -> Iterator[Any]:
    """The members of a union from which AllenNLP might build something, given this value."""
    for each in choices:
        if each is type(value) and each not in (dict, list):
            return
        if each in (NoneType, bool, int, float, str):
            continue
        origin = get_origin(each)
        takes_list = isinstance(origin, type) and issubclass(origin, Iterable)
        takes_list = takes_list and not issubclass(origin, Mapping)
        if not _has_component(each) or takes_list == isinstance(value, list):
            yield each
        elif takes_list and isinstance(value, dict) and any("." in key for key in value):
            raise refusal(f"Its `{place}` has a key that AllenNLP would take for a class.")


def _has_component(annotation: Any) -> bool:
    return hasattr(annotation, "from_params") or any(map(_has_component, get_args(annotation)))


def _entries(config: Mapping[str, Any], place: str) -> Iterable[tuple[str, Any]]:
    for key, effect in _REFUSED_KEYS.items():
        if key in config:
            raise refusal(f"Its `{place}` has the key `{key}`, which {effect}.")
    return config.items()


def _check_shape(value: object, shape: type, place: str) -> None:
    if not isinstance(value, shape):
        wanted: dict[type, str] = {dict: "an object", list: "a list", str: "a name"}
        raise ArchiveError(f"Its `{place}` must be {wanted[shape]}.")
