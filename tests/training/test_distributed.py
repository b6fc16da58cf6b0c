"""AllenNLP's `distributed` setting, with two gloo processes on loopback."""

import json
import os
import socket

import pytest
from allennlp.commands.evaluate import evaluate_from_archive
from allennlp.data import Instance

from framesem_allennlp import plugin  # noqa: F401
from framesem_allennlp.annotations import Sentence
from framesem_allennlp.training import data_loader
from framesem_allennlp.training.corpus_reader import CorpusReader


@pytest.mark.parametrize("config", ["scaffold", "accurate"])
def test_two_processes_train_and_validate_every_sentence(
    config, small_config, command, root, tmp_path, monkeypatch
):
    # Five sentences in batches of four: one process would have had a batch more than the other.
    dev = tmp_path / "dev.jsonl"
    lines = command("framesem", "convert", "fixtures/framenet@dev", "--to", "jsonl").stdout
    dev.write_text("\n".join([x for x in lines.splitlines() if json.loads(x)["frames"]][:5]))
    overrides = {
        "distributed": {"cuda_devices": [-1, -1]},
        "validation_data_path": str(dev),
        "validation_data_loader.batch_size": 4,
    }
    loopback = socket.if_nameindex()[0][1]

    command(
        *("allennlp", "train", small_config(config, "epochs: 8"), "-s", tmp_path / "run"),
        *("--overrides", json.dumps(overrides)),
        env=os.environ | {"GLOO_SOCKET_IFNAME": loopback},
    )

    monkeypatch.chdir(root)
    together = json.loads((tmp_path / "run/metrics.json").read_text())
    alone = evaluate_from_archive(tmp_path / "run/model.tar.gz", str(dev))
    del alone["loss"]
    assert alone["spans_f1"] > 0.2
    assert {key: together[f"best_validation_{key}"] for key in alone} == pytest.approx(alone)


class Numbers(CorpusReader):
    def _read(self, count) -> list[Instance]:
        return [self.text_to_instance(Sentence((str(number),))) for number in range(int(count))]


@pytest.mark.parametrize("count", range(3, 14))
@pytest.mark.parametrize("batch_size", [1, 4, 5])
def test_processes_take_equally_many_steps_and_each_instance_once(count, batch_size, monkeypatch):
    monkeypatch.setattr(data_loader, "is_distributed", lambda: True)
    monkeypatch.setattr(data_loader.dist, "get_world_size", lambda: 3)
    shares = []
    for rank in range(3):
        monkeypatch.setattr(data_loader.dist, "get_rank", lambda rank=rank: rank)
        data_loader.random.seed(1)
        loader = data_loader.MixingDataLoader(Numbers(""), str(count), batch_size, shuffle=True)
        shares.append([batch["sentences"] for batch in loader])

    assert [len(share) for share in shares] == [len(loader)] * 3
    assert all(batch for share in shares for batch in share)
    seen = [int(each.tokens[0]) for share in shares for batch in share for each in batch]
    assert sorted(seen) == list(range(count))
