"""The page, the terminal view and the spreadsheet, on the same records."""

import csv
import io
import re
from collections import defaultdict
from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from lxml import html as lxml_html

from framesem_allennlp.analysis.passages import passages
from framesem_allennlp.analysis.summary import summarize
from framesem_allennlp.annotations import Argument, Failure, Frame, Record, positions
from framesem_allennlp.display import html, spreadsheet, summary_text, terminal
from framesem_allennlp.display.layout import BLOCK_WIDTH, HUES, lay_out

GIVING = Frame(
    ((5, 11),),
    "Giving",
    "hand.v",
    (
        Argument("Donor", ((0, 4),), core=True, score=0.97),
        Argument("Theme", ((12, 22),), core=True, score=0.5),
    ),
    score=0.98,
)
NORA = Record("Nora handed the ladder to Bob.", frames=(GIVING,), extra={"id": 7})
DOCUMENT = Record(
    "Hm.  She gave the plan up.\nWe left.",
    sentences=((0, 3), (5, 26), (27, 35)),
    frames=(
        Frame(((30, 34),)),
        Frame(((9, 13), (23, 25)), "Quitting", "give up.v", (Argument("Plan", ((14, 22),)),)),
    ),
)
FAILURE = Failure("The line is not JSON.", 3, {"id": 9})


class Terminal(io.StringIO):
    def isatty(self):
        return True


def everywhere(text):
    """Records with `text` in every place where a user's words can stand."""
    span = ((0, len(text)),)
    frame = Frame(span, text, text, (Argument(text, span),))
    return [
        Record(text, frames=(frame,), extra={text: text}),
        Record(text, frames=()),
        Failure(text, None, {text: text}),
    ]


def written(write, items, stream=None, **options):
    stream = stream or io.StringIO()
    write(items, stream, **options)
    return stream.getvalue()


def sheet(items, **options):
    return list(csv.DictReader(io.StringIO(written(spreadsheet.write_parses, items, **options))))


def words_above(record, kind):
    """Each box of a kind, with the words that stand in its columns of the grid."""
    found = []
    for block in lxml_html.fromstring(html.fragment(record)).find_class("fs-block"):
        words = [cell.text for cell in block.find_class("fs-words")]
        for box in block.find_class(kind):
            _, start, end = map(int, re.findall(r"\d+", box.get("style")))
            found.append((box.text_content(), "".join(words[start - 1 : end - 1])))
    return found


def test_bars_stand_under_their_words():
    assert words_above(NORA, "fs-bar") == [("Donor", "Nora"), ("Theme", "the ladder")]
    assert words_above(NORA, "fs-unit") == [("hand.v", "handed")]


def test_a_split_target_and_one_with_no_frame_are_marked():
    assert words_above(DOCUMENT, "fs-frame") == [
        ("Quitting", "gave"),
        ("", "up"),
        ("no frame", "left"),
    ]
    assert words_above(DOCUMENT, "fs-unit") == [("give up.v", "gave")]


def test_a_frame_that_reaches_into_the_next_sentence_joins_the_two():
    frame = Frame(((9, 13),), "Giving", arguments=(Argument("Donor", ((27, 29),)),))
    found = passages(replace(DOCUMENT, frames=(frame,)))
    assert [(passage.start, passage.end) for passage in found] == [(0, 3), (5, 35)]


def test_a_long_sentence_is_cut_into_blocks():
    record = Record(
        "word " * 200, frames=(Frame(((0, 4),), "F", arguments=(Argument("R", ((5, 999),)),)),)
    )
    pieces = [words for _, words in words_above(record, "fs-bar")]
    assert "".join(pieces) == record.text[5:999]
    assert max(map(len, pieces)) <= BLOCK_WIDTH


@st.composite
def annotated(draw):
    text = " ".join(
        draw(st.lists(st.sampled_from(["a", "ladder", "x" * 90, " "]), min_size=2, max_size=30))
    )
    ends = st.lists(st.integers(0, len(text)), min_size=2, max_size=2, unique=True)
    spans = st.lists(ends.map(sorted).map(tuple), min_size=1, max_size=2).map(tuple)
    arguments = st.lists(st.builds(Argument, st.just("Role"), spans), max_size=3).map(tuple)
    frames = st.builds(Frame, spans, st.just("F"), st.just("f.v"), arguments)
    return Record(text, frames=tuple(draw(st.lists(frames, min_size=1, max_size=3))))


@settings(derandomize=True, max_examples=60, deadline=None)
@given(annotated())
def test_the_layout_loses_nothing_and_no_bars_collide(record):
    (passage,) = passages(record)
    blocks = list(lay_out(record.text, passage))
    assert "".join(run for block in blocks for run, _ in block.runs).strip() == record.text.strip()
    rows = defaultdict(set)
    for block in blocks:
        bars = [(bar, columns) for bar, columns in block.bars if bar.kind != "band"]
        cells = [(bar.row, column) for bar, columns in bars for column in range(*columns)]
        assert len(cells) == len(set(cells))
        for bar, _ in bars:
            for position in range(*bar.span):
                rows[bar.argument, position].add(bar.row)
    for bar in (bar for block in blocks for bar, _ in block.bars if bar.argument):
        # It is in the same row as the part in the block before.
        assert not bar.continues_before or bar.row in rows[bar.argument, bar.span[0] - 1]
    arguments = [argument for frame in record.frames for argument in frame.arguments]
    assert rows.keys() >= {(each, p) for each in arguments for p in positions(each.spans)}


def test_frames_that_do_not_overlap_share_their_rows():
    frames = tuple(Frame(((start, start + 4),), "F", "f.n") for start in range(0, 500, 5))
    record = Record("word " * 100, frames=frames)
    (passage,) = passages(record)
    assert {bar.row for block in lay_out(record.text, passage) for bar, _ in block.bars} == {1, 2}


def test_a_wide_frame_shares_its_colour_with_none_inside_it():
    wide = Frame(((0, 4),), "F", arguments=(Argument("R", ((5, 99),)),))
    inside = [Frame(((start, start + 4),), "F") for start in range(5, 100, 5)]
    record = Record("word " * 20, frames=(wide, *inside))
    (passage,) = passages(record)
    hues = {bar.owner: bar.hue for block in lay_out(record.text, passage) for bar, _ in block.bars}
    assert list(hues.values()).count(hues[0]) == 1 and len(set(hues.values())) == HUES


def test_a_word_outside_the_lexicon_is_starred():
    record = replace(NORA, frames=(replace(GIVING, outside_lexicon=True),))
    assert words_above(record, "fs-unit") == [("hand.v *", "handed")]


def test_users_text_stays_text_in_pages():
    attack = "\"'><script>alert(1)</script>_<img src=x>"
    items = everywhere(attack)
    for page in (
        written(html.write_page, items, title=attack),
        written(html.write_summary_page, summarize(items), title=attack),
        html.fragment(items[0]),
    ):
        tree = lxml_html.fromstring(page)
        assert not tree.xpath("//script | //img | //link | //*[@src]")
        assert all(link.startswith("#") for link in tree.xpath("//@href"))
        assert attack in tree.text_content()


def test_the_page_shows_errors_and_counts():
    page = written(html.write_page, [NORA, FAILURE, Record("")], title="Frames")
    text = lxml_html.fromstring(page).text_content()
    assert "Error on line 3 The line is not JSON." in text
    assert "1 text, 1 frame, 1 error." in text


def test_a_fragment_styles_only_itself():
    css = lxml_html.fromstring(html.fragment(NORA)).findtext("style")
    rules = re.findall(r"([^{}]+)\{", re.sub(r"/\*.*?\*/", "", css))
    selectors = [selector.strip() for rule in rules for selector in rule.split(",")]
    assert selectors
    assert all(selector.startswith((".framesem", "@media")) for selector in selectors)


@pytest.mark.parametrize(
    ("write", "options"),
    [
        (html.write_page, {"title": ""}),
        (terminal.write_parses, {}),
        (spreadsheet.write_parses, {"kept": ()}),
    ],
)
def test_each_record_is_written_before_the_later_ones_are_read(write, options):
    stream = io.StringIO()

    def items():
        yield NORA
        assert "Donor" in stream.getvalue()
        yield DOCUMENT

    assert "Quitting" in written(write, items(), stream, **options)


def test_the_text_view():
    assert written(terminal.write_parses, [NORA, FAILURE, DOCUMENT]).splitlines() == [
        "id: 7",
        "Nora handed the ladder to Bob.",
        "  Giving  handed (hand.v)  0.98",
        "    Donor  Nora  0.97",
        "    Theme  the ladder  0.50",
        "",
        "id: 9",
        "Error on line 3: The line is not JSON.",
        "",
        "Hm.",
        "  (no frames)",
        "",
        "She gave the plan up.",
        "  Quitting  gave … up (give up.v)",
        "    Plan  the plan",
        "",
        "We left.",
        "  (no frame)  left",
    ]


@pytest.fixture(autouse=True)
def plain_environment(monkeypatch):
    monkeypatch.setenv("TERM", "xterm")
    for name in ("NO_COLOR", "FORCE_COLOR", "TTY_COMPATIBLE"):
        monkeypatch.delenv(name, raising=False)


def test_colour_is_for_terminals_and_yields_to_no_color(monkeypatch):
    assert "\x1b[" in written(terminal.write_parses, [NORA], Terminal())
    monkeypatch.setenv("NO_COLOR", "1")
    assert "\x1b" not in written(terminal.write_parses, [NORA], Terminal())


def test_the_text_view_wraps_and_cuts_nothing(monkeypatch):
    monkeypatch.setenv("NO_COLOR", "1")
    monkeypatch.setenv("COLUMNS", "40")
    view = written(terminal.write_parses, [Record("word " * 50 + "z" * 90)], Terminal())
    assert max(map(len, view.splitlines())) <= 40
    assert (view.count("word"), view.count("z")) == (50, 90)


def test_users_text_cannot_drive_a_terminal(monkeypatch):
    monkeypatch.setenv("NO_COLOR", "1")
    items = everywhere("[red]\x1b]0;x\x07\x9b\u202e")
    for view in (
        written(terminal.write_parses, items, Terminal()),
        written(summary_text.write_summary, summarize(items), Terminal()),
        written(spreadsheet.write_parses, items, Terminal()),
    ):
        assert not set(view) & set("\x1b\x07\x9b\u202e")
        assert r"[red]\x1b]0;x\x07\x9b\u202e" in view


def test_the_sheet_has_a_row_for_everything():
    rows = sheet([NORA, DOCUMENT, FAILURE, Record("")])
    columns = ("record", "id", "text", "target", "role", "argument", "error")
    assert [tuple(row[column] for column in columns) for row in rows] == [
        ("1", "7", NORA.text, "handed", "Donor", "Nora", ""),
        ("1", "7", NORA.text, "handed", "Theme", "the ladder", ""),
        ("2", "", "Hm.", "", "", "", ""),
        ("2", "", "She gave the plan up.", "gave up", "Plan", "the plan", ""),
        ("2", "", "We left.", "left", "", "", ""),
        ("3", "9", "", "", "", "", "Line 3: The line is not JSON."),
        ("4", "", "", "", "", "", ""),
    ]
    assert (rows[0]["score"], rows[0]["argument_spans"]) == ("0.97", "[[0, 4]]")


def test_the_sheet_keeps_keys_that_come_late_or_are_named_like_its_own():
    row = sheet([NORA, Record("Hm.", extra={"role": "cook", "Score": 3, "tags": ["é"]})])[-1]
    assert (row["input_role"], row["input_Score"], row["tags"]) == ("cook", "3", '["é"]')


def test_an_interrupted_sheet_keeps_its_rows():
    def items():
        yield NORA
        raise KeyboardInterrupt

    stream = io.StringIO()
    with pytest.raises(KeyboardInterrupt):
        spreadsheet.write_parses(items(), stream)
    assert "Donor" in stream.getvalue()


def test_an_endless_sentence_is_quoted_around_its_target():
    (row,) = sheet([Record("a " * 20_000, frames=(Frame(((20_000, 20_001),)),))])
    assert row["text"] == "…" + "a " * 1000 + "a…"


@pytest.mark.parametrize("formula", ["=SUM(A1)", "+A1", "-2+3", "@A1", " =A1", "\t=A1", "＝A1"])
def test_no_cell_is_a_formula(formula):
    items = everywhere(formula)
    for content in (
        written(spreadsheet.write_parses, items),
        written(spreadsheet.write_summary, summarize(items)),
    ):
        cells = [cell for row in csv.reader(io.StringIO(content)) for cell in row]
        assert {cell[0] for cell in cells if formula.strip() in cell} == {"'"}


def test_negative_numbers_stay_numbers():
    assert sheet([Record("Hm.", extra={"change": "-3.5"})])[0]["change"] == "-3.5"


def test_fillers_are_counted_whatever_their_case_but_for_acronyms():
    def said(words):
        argument = Argument("Speaker", ((0, len(words)),))
        return Record(
            f"{words} said", frames=(Frame(((0, 1),), "Statement", "say.v", (argument,)),)
        )

    summary = summarize(map(said, ["The cook", "the cook", "the cook", "US", "us"]))
    assert summary.frames[0].roles[0].fillers.commonest == (("the cook", 3), ("US", 1), ("us", 1))
    assert summarize(map(said, ["Zo\xeb", "Zoe\u0308"])).frames[0].roles[0].fillers.commonest == (
        ("Zoë", 2),
    )
