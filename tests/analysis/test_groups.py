import csv
import json

import numpy as np
import pytest
from lxml import html

from framesem_allennlp.analysis.rates import Size, Uses, rate, rate_ratio


def sums(counts, lengths):
    uses, size = Uses(), Size()
    for count, words in zip(counts, lengths, strict=True):
        uses.add(int(count), int(words))
        size.add(int(words))
    return uses, size


@pytest.mark.parametrize("burstiness", [0.01, 1.0])
@pytest.mark.parametrize("true_ratio", [1, 3])
def test_intervals_cover_the_truth_when_frames_come_in_bursts(burstiness, true_ratio):
    random = np.random.default_rng(1)

    def documents(per_word):
        lengths = random.integers(200, 2000, 20)
        bursts = random.gamma(1 / burstiness, burstiness, 20)
        return sums(random.poisson(per_word * lengths * bursts), lengths)

    trials = [(documents(0.005 * true_ratio), documents(0.005)) for _ in range(400)]
    ratios = [rate_ratio(*first, *second)[0] for first, second in trials]
    rates = [rate(*second) for _, second in trials]

    assert 0.92 < np.mean([low < true_ratio < high for _, low, high in ratios]) < 0.995
    assert 0.90 < np.mean([low < 5 < high for _, low, high in rates]) < 0.995


def test_with_no_bursts_a_rate_has_the_score_interval_of_a_poisson_count():
    # The roots of (100 - mean)² = 1.96² mean are 82.2 and 121.6.
    assert rate(*sums([1] * 100 + [0] * 9900, [1] * 10000)) == pytest.approx(
        (10, 8.22, 12.16), 1e-3
    )


@pytest.fixture
def corpus(marked):
    """Both outlets have 24 uses of a frame that the other lacks, but the Sun's are in one file."""

    def said(outlet, file, *frame):
        return marked(*frame, outlet=outlet, file=f"{outlet}/{file}.txt")

    shot = "[Victim A protester] was [T killed] today.", "Killing", "kill.v"
    named = "[Victim Ada] was [T killed] [Killer by the police]", "Killing", "kill.v"
    sold = "[Seller We] have now [T sold] [Goods it].", "Commerce_sell", "sell.v"
    left = "[Theme We] have all [T left] now.", "Departing", "leave.v"
    return [
        *(said("Post", n, *frame) for n in range(8) for frame in (shot, shot, named, left)),
        *(said("Sun", n, *left) for n in range(8)),
        *[said("Sun", 0, *sold)] * 24,
    ]


def rows_of(framesem, corpus, *options):
    output = framesem("summarize", corpus, "--by", "outlet", "--format", "jsonl", *options)[1]
    return {(row["group"], row["frame"]): row for row in map(json.loads, output.splitlines())}


def test_a_burst_in_one_document_does_not_set_a_group_apart(framesem, corpus):
    rows = rows_of(framesem, corpus, "--examples", "2")
    killing, selling = rows["Post", "Killing"], rows["Sun", "Commerce_sell"]

    assert next(iter(rows)) == ("Post", "Killing")
    assert killing["ratio_low"] > 1 > selling["ratio_low"]
    assert (killing["count"], killing["documents"], killing["group_words"]) == (24, 8, 168)
    assert (killing["rate"], killing["other_rate"]) == (142.9, 0)
    assert (killing["no_doer_share"], killing["passive_share"]) == (0.6667, 1)
    assert killing["doers"] == [{"text": "police", "count": 8}]
    assert killing["undergoers"][0] == {"text": "protester", "count": 16}
    assert len({example["sentence"] for example in killing["examples"]}) == 2
    assert (rows["Sun", "Killing"]["count"], rows["Sun", "Killing"]["no_doer_share"]) == (0, None)


def test_records_with_no_file_are_documents_of_their_own(framesem, corpus):
    renamed = [{"story" if key == "file" else key: x for key, x in r.items()} for r in corpus]
    assert rows_of(framesem, renamed)["Sun", "Commerce_sell"]["ratio_low"] > 1
    assert rows_of(framesem, renamed, "--document", "story") == rows_of(framesem, corpus)


def test_one_document_gives_no_interval(framesem, corpus):
    row = rows_of(framesem, corpus, "--document", "outlet")["Post", "Killing"]
    assert (row["ratio"] > 1, row["ratio_low"], row["rate_low"]) == (True, None, None)


def test_a_key_that_is_missing_is_reported(framesem, corpus, marked):
    status, _, messages = framesem("summarize", corpus, "--by", "Outlet")
    assert (status, "Did you mean 'outlet'" in messages) == (2, True)
    stray = marked("We [T left].", "Departing", "leave.v")
    _, output, messages = framesem("summarize", [*corpus, stray], "--by", "outlet")
    assert ("What sets (none) apart" in output, "(none): 1" in messages) == (True, True)


@pytest.mark.parametrize("options", [["--frames", "Killing"], ["--frames", "Arrest"], []])
@pytest.mark.parametrize("outlets", [["Post"], ["Post", "Sun"]])
@pytest.mark.parametrize("name", ["text", "html", "csv"])
def test_every_view_shows_the_groups(framesem, corpus, name, outlets, options):
    records = [record for record in corpus if record["outlet"] in outlets]
    status, output, _ = framesem(
        "summarize", records, "--by", "outlet", "--examples", "2", "--format", name, *options
    )
    assert status == 0
    assert ("police" in output) == ("A protester was" in output) == ("Arrest" not in options)
    if name == "csv":
        assert len({len(row) for row in csv.reader(output.splitlines())}) == 1


def test_the_chart_marks_only_what_is_clear(framesem, corpus):
    page = html.fromstring(framesem("summarize", corpus, "--by", "outlet", "--format", "html")[1])
    assert page.xpath("//div[@class='line clear']//a/text()") == ["Killing"]
    assert {link[1:] for link in page.xpath("//@href")} <= set(page.xpath("//@id"))


@pytest.mark.parametrize("name", ["text", "html"])
def test_fillers_that_are_left_out_are_counted(framesem, marked, name):
    records = [marked(f"[Theme Ship {n}] [T left].", "Departing", "leave.v") for n in range(7)]
    assert "and 2 more" in framesem("summarize", records, "--format", name)[1]
    assert (
        " more" not in framesem("summarize", records[:5], "--format", name)[1].split("</style>")[-1]
    )
