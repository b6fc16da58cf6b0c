"""Registers the parts of a model on demand, so that loading one imports only what it uses."""

from collections.abc import Mapping
from importlib import import_module

MODULE_OF = {
    "endpoint_arguments": "arguments.joint_head",
    "listed_frames": "frames.joint_head",
    "open_frames": "frames.open_head",
    "listed_targets": "targets.joint_head",
    "open_targets": "targets.open_head",
    "dependency": "arguments.dependency_features",
    "phrase": "arguments.phrase_features",
    "softmax_margin": "arguments.segment_cost",
    "log_loss": "arguments.segment_cost",
    "framesem_segrnn": "arguments.segrnn",
    "linear": "arguments.target_distance",
    "embedded": "arguments.target_distance",
    "pretrained": "encoders.pretrained_encoder",
    "recurrent": "encoders.recurrent_encoder",
    "framesem_bilstm": "encoders.bilstm",
    "learned_words": "encoders.token_features",
    "fixed_words": "encoders.token_features",
    "encoded_words": "encoders.token_features",
    "predicted_tags": "encoders.token_features",
    "endings": "encoders.token_features",
    "framesem_frame_id": "frames.frame_identifier",
    "framesem_bundle": "pipeline.bundle",
    "framesem_ensemble": "pipeline.ensemble",
    "framesem_joint": "pipeline.joint_model",
    "framesem_semafor_arguments": "semafor.arguments",
    "framesem_semafor_frames": "semafor.frames",
    "independent": "semafor.role_decoder",
    "joint": "semafor.role_decoder",
    "framesem_semafor_targets": "semafor.targets",
    "benepar": "syntax.benepar_parser",
    "conllu": "syntax.file_parsers",
    "brackets": "syntax.file_parsers",
    "spacy": "syntax.spacy_parser",
    "framesem_target_id": "targets.target_identifier",
}
"""The module that registers each name which the `model` of a config can use."""


def register(name: str) -> None:
    import_module(f"framesem_allennlp.{MODULE_OF[name]}")


def register_named_in(config: object) -> None:
    """Any string may be a name, because AllenNLP reads a bare "x" as {"type": "x"}."""
    if isinstance(config, str) and config in MODULE_OF:
        register(config)
    elif isinstance(config, Mapping | list):
        for value in config.values() if isinstance(config, Mapping) else config:
            register_named_in(value)
