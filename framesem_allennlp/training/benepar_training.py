"""Trains benepar's chart parser. Its package has the model, but no training loop."""

import random
import shutil
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import torch
from nltk import Tree
from torch.nn.functional import cross_entropy
from tqdm import tqdm

from framesem_allennlp.annotations import Sentence
from framesem_allennlp.stages.allocator import reuse_freed_memory
from framesem_allennlp.syntax.benepar_parser import WEIGHTS, benepar_library, examples_of

_SIZES = {"d_model": 256, "d_label_hidden": 256, "d_tag_hidden": 128}
_ENCODER_RATE, _HEAD_RATE = 3e-4, 2e-3
_WARM_UP = 0.05
_TAG_WEIGHT = 0.5
_BATCH_WORDS = 400


def train_benepar(
    trees: Sequence[Sentence], folder: Path, *, encoder: str, epochs: int, seed: int = 1
) -> None:
    """Tunes a pretrained `encoder` on sentences with tags and phrases, and writes the model."""
    torch.manual_seed(seed)
    shuffler = random.Random(seed)
    gold = [as_tree(sentence) for sentence in trees]
    model = _new_model(gold, encoder)
    encoded = []
    for sentence, tree in zip(trees, gold, strict=True):
        example, *further = examples_of(model, sentence.tokens)
        if not further:
            encoded.append(model.encode(replace(example, tree=tree)))
    batches = [batch for _ in range(epochs) for batch in _batches(encoded, shuffler)]

    # Most of a small encoder is its table of pieces, and most of those are in no tree.
    model.pretrained_model.get_input_embeddings().requires_grad_(False)
    tuned = {name: x for name, x in model.named_parameters() if x.requires_grad}
    head_weights = [
        tuned.pop(name) for name in list(tuned) if not name.startswith("pretrained_model.")
    ]
    groups: list[dict[str, Any]] = [
        {"params": head_weights, "lr": _HEAD_RATE},
        {"params": tuned.values()},
    ]
    optimizer = torch.optim.AdamW(groups, lr=_ENCODER_RATE, betas=(0.9, 0.98), fused=True)
    schedule = torch.optim.lr_scheduler.LambdaLR(
        optimizer, lambda step: min((step + 1) / len(batches) / _WARM_UP, 1 - step / len(batches))
    )
    model.train()
    reuse_freed_memory()
    progress = tqdm(batches, unit="batch", mininterval=10)
    for batch in progress:
        loss = _loss(model, model.pad_encoded(batch))
        loss.backward()
        torch.nn.utils.clip_grad_norm_(model.parameters(), 1.0)
        optimizer.step()
        schedule.step()
        optimizer.zero_grad()
        progress.set_postfix(loss=loss.item(), refresh=False)
    _save(model, folder)


def _new_model(trees: Sequence[Tree], encoder: str) -> Any:
    with benepar_library():
        from benepar.decode_chart import ChartDecoder
        from benepar.nkutil import HParams
        from benepar.parse_chart import ChartParser

        tags = sorted({tag for tree in trees for _, tag in tree.pos()})
        settings = HParams(
            use_pretrained=True,
            pretrained_model=encoder,
            use_chars_lstm=False,
            use_encoder=False,
            predict_tags=True,
            tag_loss_scale=_TAG_WEIGHT,
            force_root_constituent=ChartDecoder.infer_force_root_constituent(trees),
            **_SIZES,
        )
        tag_ids = {tag: id_ for id_, tag in enumerate(tags)}
        return ChartParser(tag_ids, ChartDecoder.build_vocab(trees), None, settings)


def _loss(model: Any, batch: Any) -> torch.Tensor:
    """Each span's own cross-entropy, for each word. benepar's margin loss would run CKY too."""
    # bfloat16 pays with Intel's AMX, or with AVX-512 on AMD, which alone has SSE4a.
    has = getattr(torch.cpu, "get_capabilities", dict[str, bool])().get
    pays = has("amx_bf16") or (has("avx512_bf16") and has("sse4a"))
    with torch.autocast("cpu", enabled=bool(pays)):
        spans, tags = (scores.float() for scores in model(batch))
    total = cross_entropy(spans.flatten(0, 2), batch["span_labels"].flatten(), reduction="sum")
    of_tags = cross_entropy(tags.flatten(0, 1), batch["tag_labels"].flatten(), reduction="sum")
    return (total + _TAG_WEIGHT * of_tags) / _BATCH_WORDS


def _batches(encoded: Sequence[Any], shuffler: random.Random) -> Iterator[list[Any]]:
    """One epoch, in batches of similar length."""
    batches: list[list[Any]] = [[]]
    words = 0
    for each in sorted(encoded, key=lambda x: len(x["input_ids"]) + shuffler.uniform(0, 2)):
        if words >= _BATCH_WORDS:
            batches.append([])
            words = 0
        batches[-1].append(each)
        words += len(each["span_labels"])
    yield from shuffler.sample(batches, len(batches))


def as_tree(sentence: Sentence) -> Tree:
    top = Tree("TOP", [])
    open_nodes = [(top, len(sentence.tokens))]
    waiting = list(reversed(sentence.phrases or ()))
    for place, (word, tag) in enumerate(zip(sentence.tokens, sentence.tags or (), strict=True)):
        while open_nodes[-1][1] <= place:
            open_nodes.pop()
        while waiting and waiting[-1].start == place:
            label, _, end = waiting.pop()
            open_nodes[-1][0].append(node := Tree(label, []))
            open_nodes.append((node, end))
        open_nodes[-1][0].append(Tree(tag, [word]))
    return top


def _save(model: Any, folder: Path) -> None:
    """In the layout of benepar's published models. An interrupted run leaves no model."""
    unfinished = folder.with_name(f".{folder.name}")
    shutil.rmtree(unfinished, ignore_errors=True)
    config = model.pretrained_model.config
    config.benepar = model.config
    config.save_pretrained(unfinished)
    model.retokenizer.tokenizer.save_pretrained(unfinished)
    torch.save(model.state_dict(), unfinished / WEIGHTS)
    unfinished.replace(folder)
