"""The prose of documents. Their texts are model-written."""

import gzip
import io
import json
import zipfile
import zlib
from datetime import date, datetime

import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from fpdf import FPDF

from framesem_allennlp.annotations import Failure
from framesem_allennlp.errors import CorpusError, FramesemError
from framesem_allennlp.formats.documents.page_layout import Line, paragraphs
from framesem_allennlp.formats.interface import ReadOptions
from framesem_allennlp.formats.sources import open_source

HEADING = "The sale of the mill"
PARAGRAPHS = [
    "Zoë sold the old mill to a baker from Leeds last winter, after the river had flooded "
    "its cellar twice. Her brother, who had repaired the well-worn wheel, told the Harbour "
    "Board that he would leave the town.",
    "The baker hired six workers & bought two ovens.",
    "Nobody complained until the spring, when inspectors from the council closed the road "
    "and the neighbours asked Mr. Hale to move his vans. He refused, and they wrote to "
    "the mayor.",
]
PROSE = [HEADING, *PARAGRAPHS]


def word_file(body):
    namespace = "http://schemas.openxmlformats.org/wordprocessingml/2006/main"
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
        document = f'<w:document xmlns:w="{namespace}"><w:body>{body}</w:body></w:document>'
        archive.writestr("word/document.xml", document)
    return content.getvalue()


def run(text):
    return f'<w:r><w:t xml:space="preserve">{text.replace("&", "&amp;")}</w:t></w:r>'


class Booklet(FPDF):
    def header(self):
        self.set_font("Times", size=9)
        self.text(10, 6, "Town papers")
        self.text(40, self.h - 3, str(self.page_no()))


def pdf_file(texts, *, page=(100, 62), align="J", kind=Booklet):
    pdf = kind(format=page)
    pdf.set_margins(10, 14)
    pdf.set_auto_page_break(True, 12)
    pdf.add_page()
    for text in texts:
        pdf.set_font("Times", size=15 if text == HEADING else 11)
        pdf.multi_cell(0, 5, text, align=align)
        pdf.ln(3)
    return bytes(pdf.output())


def workbook(**sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    content = io.BytesIO()
    book.save(content)
    return content.getvalue()


@pytest.fixture
def read(tmp_path):
    def items(name, content, **options):
        path = tmp_path / name
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        with open_source(str(path), ReadOptions(**options)) as source:
            return list(source.items)

    return items


@pytest.fixture
def texts(read):
    return lambda name, content, split="paragraphs", **options: [
        item.text for item in read(name, content, split=split, **options)
    ]


def wrapped(text):
    return text.replace(" after ", "\nafter ").replace(" Board", "\nBoard")


DOCUMENTS = {
    "a.txt": lambda: "\r\n\r\n".join(map(wrapped, PROSE)) + "\r\n",
    "a.md": lambda: "---\ntitle: Notes\n---\n# "
    + "\n\n".join(map(wrapped, PROSE)).replace("sold", "[sold](https://example.org/a)")
    .replace("hired", "**hired**") + "\n\n```\nprint('run')\n```\n",
    "a.html": lambda: "<head><title>Notes</title><style>p {padding: 0}</style></head>"
    f"<nav>Go home</nav><h1>{HEADING}</h1>"
    + "".join(f"<p>{wrapped(x)}" for x in PARAGRAPHS).replace("&", "&amp;")
    .replace("hired", "<b>hi</b>red") + "<script>run()</script><footer>Sign in</footer>",
    "a.docx": lambda: word_file("".join(f"<w:p>{run(x[:7])}{run(x[7:])}</w:p>" for x in PROSE)),
    "a.pdf": lambda: pdf_file(PROSE),
    "ragged.pdf": lambda: pdf_file(PROSE, page=(80, 200), align="L", kind=FPDF),
    "a.pdf.gz": lambda: gzip.compress(pdf_file(PROSE)),
}  # fmt: skip


@pytest.mark.parametrize("name", DOCUMENTS)
def test_every_format_gives_the_same_paragraphs(texts, name):
    assert [text.replace("\n", " ") for text in texts(name, DOCUMENTS[name]())] == PROSE


def test_the_same_prose_gives_the_same_frames(read, fast):
    records = [read(name, make(), split="files")[0] for name, make in DOCUMENTS.items()]
    first, *others = [parse.frames for parse in fast.pipe(records)]
    assert "Commerce_sell" in {frame.frame for frame in first}
    for frames in others:
        assert list(map(outline, frames)) == list(map(outline, first))


def outline(frame):
    return frame.frame, frame.target, [(each.role, each.spans) for each in frame.arguments]


def test_markdown_by_itself_is_read_as_it_stands(texts):
    assert texts("a.md", "# Hm\n\nWe *left*.\n", None) == ["# Hm", "", "We *left*."]
    assert texts("a.md", "# Hm\n\nWe *left*.\n", "lines") == ["Hm", "We left."]
    assert texts("a.html", "<p>We left.</p>\n", None, format="text") == ["<p>We left.</p>"]


def test_markdowns_footnotes_lists_and_tables(texts):
    content = "We left.[^1] ![map](m)\n\n- [x] Pack\n- Go\n\n|A|B|\n|-|-|\n|c|d|\n\n[^1]: Early."
    assert texts("a.md", content) == ["We left.", "Pack", "Go", "A", "B", "c", "d", "Early."]


@pytest.mark.parametrize(
    ("page", "expected"),
    [
        ("<div>Menu</div><main><p>We left.</p></main>Ads", ["We left."]),
        ("<header>Site</header><article><header>Title</header>Hm.</article>", ["Title", "Hm."]),
        ("We <!-- x -->left<span hidden>x</span>.<br>Hm.<br><br>Go.", ["We left.\nHm.", "Go."]),
        ('We left.<sup><a href="#n">[12]</a></sup> 2<sup>3</sup>', ["We left. 23"]),
        ('<ul><li><a href="/">Home</a><li>We <a href="/">left</a></ul>', ["We left"]),
        ('<body style="display: none">We left.', ["We left."]),
        ('<?xml version="1.0" encoding="UTF-8"?><p>Zoë&nbsp;left.', ["Zoë left."]),
        ('<meta charset="iso-8859-1"><p>“Zoë”'.encode("cp1252"), ["“Zoë”"]),
        ('<meta charset="iso-8859-1"><p>Zoë', ["Zoë"]),
        ("<div>" * 300 + "We left.", ["We left."]),
    ],
)
def test_a_page_gives_only_its_prose(texts, page, expected):
    assert texts("a.html", page) == expected


def test_a_page_that_is_mostly_preformatted_gets_a_warning(texts, caplog):
    assert texts("a.html", f"<p>Hm.</p><pre>{PARAGRAPHS[0]}</pre>") == ["Hm."]
    assert "<pre>" in caplog.text


def test_words_tracked_changes_are_accepted(texts):
    removed = "<w:del><w:r><w:delText>stayed</w:delText></w:r></w:del>"
    body = f"<w:p>{run('We ')}{removed}<w:ins>{run('left')}</w:ins>{run('.')}</w:p>"
    assert texts("a.docx", word_file(body)) == ["We left."]


def printed(*texts, size=10, top=700):
    return [Line(text, 0, 300, top - 1.2 * size * n, size) for n, text in enumerate(texts)]


def test_a_hyphen_at_a_lines_end_stays_only_in_a_compound():
    page = printed("The com-", "pany was well-", "known in Anglo-", "Saxon Brob-", "dingnag.")
    assert paragraphs([page]) == ["The company was well-known in Anglo-Saxon Brobdingnag."]


def test_a_sentence_goes_on_past_a_footnote_and_a_page_break():
    first = printed("The baker hired", "six workers and") + printed("1 See below.", size=8, top=50)
    assert paragraphs([first, printed("bought two ovens.")]) == [
        "The baker hired six workers and bought two ovens.",
        "1 See below.",
    ]


def test_a_small_header_that_recurs_is_left_out_though_it_is_near():
    header = printed("Printed on 1 May", size=8, top=712)
    pages = [header + printed("We packed", "and left"), header + printed("at dawn.")]
    assert paragraphs(pages) == ["We packed and left at dawn."]


SUBTITLES = {
    "a.srt": "1\n00:00:01,000 --> 00:00:02,000\n[door slams]\n<i>Nora sold</i>\nthe boat...\n\n"
    "2\n00:00:05,000 --> 00:00:06,000\n...to Bob.\n\n3\n00:00:06,000 --> 00:00:07,000\n- Why?\n",
    "a.vtt": "WEBVTT\n\nfirst\n00:01.000 --> 00:02.000 align:start\n<v Ada>Nora sold\nthe boat\n\n"
    "NOTE check this\n\nsecond\n00:02.000 --> 00:03.000\n<v Ada>to Bob.\n\n"
    "00:03.000 --> 00:04.000\n<v Cy>Why?\n",
    "rolling.vtt": "WEBVTT\n\n00:01.000 --> 00:02.000\nNora<00:01.500><c> sold the boat</c>\n\n"
    "00:02.000 --> 00:03.000\nNora sold the boat\nto Bob.\n\n00:09.000 --> 00:10.000\nWhy?\n",
}


@pytest.mark.parametrize("name", SUBTITLES)
def test_speech_is_joined_across_cues(texts, name):
    assert texts(name, SUBTITLES[name]) == ["Nora sold the boat to Bob.", "Why?"]


def conllu_rows(*rows):
    return "".join("\t".join([*row.split(), *"________"]) + "\n" for row in rows) + "\n"


def test_conllu_gives_its_sentences_with_their_tokens(read):
    first, bad, last = read(
        "a.conllu",
        "# sent_id = s1\n# text = We can't.\n"
        + conllu_rows("1 We", "2-3 can't", "2 ca", "3 n't", "3.1 go", "4 .")
        + conllu_rows("1 Hm", "3 .")
        + conllu_rows("1 Go", "2 .", "3 Now", "4 _"),
    )
    assert (first.text, first.tokens) == ("We can't.", ("We", "ca", "n't", "."))
    assert first.extra == {"id": "s1"} and bad.line == 10
    assert (last.text, last.sentences) == ("Go . Now _", ((0, 10),))


@pytest.mark.parametrize("indent", [None, 2])
def test_a_json_array_gives_its_records(read, indent):
    content = json.dumps([{"id": 1, "text": "We, [left]."}, {"id": 2}], indent=indent)
    record, failure = read("a.json", content)
    assert (record.text, failure.extra) == ("We, [left].", {"id": 2})
    assert failure.line == (6 if indent else 1)


def test_jsonl_whose_first_line_is_a_list_is_still_jsonl(read):
    failure, record = read("a.json", '[1]\n{"text": "Hm."}\n')
    assert (failure.line, record.text) == (1, "Hm.")


def test_a_workbook_reads_like_a_table(read, caplog):
    rows = [["Survey"], [], ["ID", "Text", "day", "paid", "sum"]]
    rows += [[7, "We left.", datetime(2024, 2, 1), True, 0.1 + 0.2, "x"], [], [8]]
    first, second = read("a.xlsx", workbook(Notes=[["About", "this"]], Data=rows))
    kept = {"id": "7", "day": "2024-02-01", "paid": "TRUE", "sum": "0.3", "column_6": "x"}
    assert (first.text, first.extra, first.line) == ("We left.", kept, 4)
    assert (second.text, second.line) == ("", 6)
    assert "sheet 'Notes'" in caplog.text


def test_several_sheets_are_told_apart(read):
    content = workbook(May=[["text"], ["Hm."]], June=[["text"], ["Go."]])
    assert [x.extra for x in read("a.xlsx", content)] == [{"sheet": "May"}, {"sheet": "June"}]


def test_parquet_keeps_its_values(read):
    content = io.BytesIO()
    columns = {"n": [1.5, float("nan")], "day": [date(2024, 2, 1), None], "Text": ["Hm.", None]}
    pq.write_table(pa.table(columns), content)
    record, failure = read("a.parquet", content.getvalue())
    assert (record.text, record.extra) == ("Hm.", {"n": 1.5, "day": "2024-02-01"})
    assert (failure.line, failure.extra) == (2, {"n": None, "day": None})


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16", "utf-16-be"])
@pytest.mark.parametrize("name", ["a.txt", "a.csv", "a.html"])
def test_a_named_encoding(read, name, encoding):
    content = "text\nZoë’s\n" if name == "a.csv" else "Zoë’s\n"
    assert [x.text for x in read(name, content.encode(encoding), encoding=encoding)] == ["Zoë’s"]


def test_wrapped_lines_get_a_notice(texts, caplog):
    texts("a.txt", "\n".join(PARAGRAPHS), None)
    content = "The baker hired six workers and bought\ntwo ovens.\n"
    texts("a.txt", content, "lines")
    assert not caplog.text
    assert len(texts("a.txt", content, None)) == 2
    assert "--split paragraphs" in caplog.text


def test_a_bad_byte_costs_its_paragraph(read):
    failure, record = read("a.txt", b"We\nZo\xeb\nleft.\n \nHm.", split="paragraphs")
    assert isinstance(failure, Failure) and (failure.line, record.line) == (2, 5)


def test_a_book_is_cut_between_paragraphs(texts, caplog):
    book = "\n\n".join(PARAGRAPHS * 5000)
    parts = texts("a.txt", book, "files")
    assert len(parts) == 3 and "\n\n".join(parts) == book
    assert "several records" in caplog.text


BOMB = b" " * 40 * 2**20


def pdf_bomb():
    stream = zlib.compress(zlib.compress(BOMB, 1))
    return b"%PDF-1.4\n1 0 obj <</Filter [/Fl /Fl]>> stream\n" + stream + b"\nendstream endobj"


@pytest.mark.parametrize(
    ("name", "make", "cause"),
    [
        ("a.docx", lambda: word_file(BOMB.decode()), "would unpack to over"),
        ("a.xlsx", lambda: word_file(BOMB.decode()), "would unpack to over"),
        ("a.pdf", pdf_bomb, "would unpack to over"),
        ("a.html.gz", lambda: gzip.compress(BOMB, 1), "more than 32 MB"),
        ("a.pdf", lambda: pdf_file([], kind=FPDF), "OCR"),
        ("a.pdf", lambda: "We left.", "as a PDF file"),
        ("a.docx", lambda: word_file("<w:p>"), "as a Word file"),
        ("a.xlsx", lambda: "text\nHm.", "as an Excel file"),
        ("a.xlsx", lambda: workbook(A=[["body"], ["Hm."]]), "no column named 'text'"),
        ("a.html", lambda: "<script>run()</script>", "holds no text"),
        ("a.html", lambda: b"<p>Zo\xeb", "line 1: .*--encoding"),
        ("a.html", lambda: "<p>Hm.</p>" + "<div>" * 5000 + "We left.", "cannot be read"),
        ("a.srt", lambda: "We left.", "no subtitles"),
        ("a.srt", lambda: SUBTITLES["a.srt"].replace("00:00:05,000", "00:05"), "times"),
        ("a.json", lambda: '[\n\n{"text": "Hm."},\n{"te', "line 4: Unterminated"),
    ],
)
def test_a_file_that_cannot_be_read_names_the_cause(read, name, make, cause):
    with pytest.raises(CorpusError, match=cause):
        read(name, make())


def test_a_missing_library_names_the_extra(read, monkeypatch):
    monkeypatch.setattr("framesem_allennlp.errors.find_spec", lambda _: None)
    with pytest.raises(FramesemError, match=r'"documents" extra.*pypdfium2'):
        read("a.pdf", "")
