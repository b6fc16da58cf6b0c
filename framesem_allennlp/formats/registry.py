"""The one table of file formats. `display/views.py` adds the writers for people to read."""

from framesem_allennlp.formats.interface import Format, Formats, lazy

FORMATS = Formats(
    Format(
        "jsonl",
        (".jsonl", ".ndjson", ".json"),
        "records",
        lazy("formats.jsonl:read_jsonl"),
        {"records": lazy("formats.jsonl:write_jsonl")},
    ),
    Format(
        "text", (".txt", ".text"), "prose", lazy("formats.documents.plain_text:read_plain_text")
    ),
    Format(
        "markdown", (".md", ".markdown"), "prose", lazy("formats.documents.markdown:read_markdown")
    ),
    Format("html", (".html", ".htm", ".xhtml"), "prose", lazy("formats.documents.html:read_html")),
    Format(
        "docx",
        (".docx",),
        "prose",
        lazy("formats.documents.word:read_word"),
        binary=True,
        needs={"mammoth": "mammoth"},
    ),
    Format(
        "pdf",
        (".pdf",),
        "prose",
        lazy("formats.documents.pdf:read_pdf"),
        binary=True,
        needs={"pypdfium2": "pypdfium2"},
    ),
    *(
        Format(
            kind,
            (f".{kind}",),
            "prose",
            lazy("formats.documents.subtitles:read_subtitles", kind=kind),
            needs={"pysubs2": "pysubs2"},
        )
        for kind in ("srt", "vtt")
    ),
    Format("csv", (".csv",), "table", lazy("formats.tables:read_table", delimiter=",")),
    Format("tsv", (".tsv", ".tab"), "table", lazy("formats.tables:read_table", delimiter="\t")),
    Format(
        "parquet",
        (".parquet",),
        "table",
        lazy("formats.parquet:ParquetTable"),
        binary=True,
        needs={"pyarrow": "pyarrow"},
    ),
    Format(
        "xlsx",
        (".xlsx", ".xlsm"),
        "table",
        lazy("formats.excel:read_excel"),
        binary=True,
        needs={"openpyxl": "openpyxl"},
    ),
    Format(
        "conllu",
        (".conllu",),
        "records",
        lazy("formats.conllu:read_conllu"),
        needs={"conllu": "conllu"},
    ),
    Format("framenet", (".xml",), "corpus", lazy("formats.corpus:read_full_text")),
    Format(
        "conll",
        (".conll", ".conll09"),
        "corpus",
        lazy("formats.conll:read_conll"),
        {"corpus": lazy("formats.conll:write_conll")},
    ),
    Format(
        "semafor",
        (".elements", ".fe", ".fes"),
        "corpus",
        lazy("formats.semafor:read_frame_elements"),
        {"corpus": lazy("formats.semafor:write_semafor")},
        companions=lazy("formats.semafor:companions"),
    ),
    Format(
        "semafor-json",
        (),
        "corpus",
        None,
        {"corpus": lazy("formats.semafor_json:write_semafor_json")},
    ),
    Format("semeval", (), "corpus", None, {"corpus": lazy("formats.semeval:write_semeval")}),
)
