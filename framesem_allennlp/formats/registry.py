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
    Format("text", (".txt",), "prose", lazy("formats.plain_text:read_plain_text")),
    Format("html", (".html", ".htm"), "prose"),
    Format("csv", (".csv",), "table", lazy("formats.tables:read_table", delimiter=",")),
    Format("tsv", (".tsv", ".tab"), "table", lazy("formats.tables:read_table", delimiter="\t")),
    Format("parquet", (".parquet",), "table", lazy("formats.parquet:ParquetTable")),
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
        (".elements", ".fe"),
        "corpus",
        lazy("formats.semafor:read_frame_elements"),
        {"corpus": lazy("formats.semafor:write_semafor")},
        companions=lazy("formats.semafor:companions"),
    ),
    Format(
        "semafor-json", (), "corpus", None, {"corpus": lazy("formats.semafor:write_semafor_json")}
    ),
    Format("semeval", (), "corpus", None, {"corpus": lazy("formats.semeval:write_semeval")}),
)
