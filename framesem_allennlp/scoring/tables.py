"""Scores as text tables for people. Fractions are shown as percentages."""

from collections.abc import Iterable, Sequence

from rich.cells import cell_len

from framesem_allennlp.display.controls import harmless
from framesem_allennlp.scoring.bootstrap import Comparison
from framesem_allennlp.scoring.breakdown import Breakdown, Row
from framesem_allennlp.scoring.scorer import ACCURACY_NAMES, Scorer, Tally

_UNDEFINED = "-"
_SCORE_HEADINGS = ("precision", "recall", "F1", "gold", "predicted")


def scores_table(scorer: Scorer) -> str:
    tallies = {name: scorer.tally(name) for name in scorer.names}
    scores = [(name, *_scores(tally)) for name, tally in tallies.items()]
    accuracies = [
        (name, _percent(tally.recall, tally.gold), f"{tally.gold:,.0f}")
        for name, tally in tallies.items()
        if name in ACCURACY_NAMES
    ]
    return (
        _table(
            ("metric", *_SCORE_HEADINGS), [row for row in scores if row[0] not in ACCURACY_NAMES]
        )
        + "\n"
        + _table(("metric", "accuracy", "targets"), accuracies)
    )


def breakdown_table(breakdown: Breakdown) -> str:
    total = breakdown.total
    rows = [*breakdown.rows().items(), (f"all ({breakdown.name})", total)]
    if breakdown.by != "error":
        return _table((breakdown.by, *_SCORE_HEADINGS), [(name, *_scores(r)) for name, r in rows])
    return _table(
        ("kind", "gold", "% of gold", "predicted", "% of predicted"),
        [
            (name, *_share(row.gold, total.gold), *_share(row.predicted, total.predicted))
            for name, row in rows
        ],
    )


def comparison_table(comparison: Comparison, metric: str, names: Sequence[str]) -> str:
    low, high = comparison.interval
    table = _table(
        ("predictions", metric),
        [
            (f"A: {names[0]}", f"{100 * comparison.a:.2f}"),
            (f"B: {names[1]}", f"{100 * comparison.b:.2f}"),
            ("B - A", f"{100 * comparison.difference:+.2f}"),
        ],
    )
    return (
        f"{table}\n"
        f"{comparison.confidence:.0%} interval of B - A: {100 * low:+.2f} to {100 * high:+.2f}\n"
        f"p = {comparison.p_value:.3g} (two-sided; {comparison.samples:,} samples of "
        f"{comparison.sentences:,} sentences; seed {comparison.seed})\n"
    )


def _scores(totals: Tally | Row) -> tuple[str, ...]:
    return (
        _percent(totals.precision, totals.predicted),
        _percent(totals.recall, totals.gold),
        _percent(totals.f1, totals.gold + totals.predicted),
        f"{totals.gold:,.1f}",
        f"{totals.predicted:,.1f}",
    )


def _share(weight: float, whole: float) -> tuple[str, str]:
    return f"{weight:,.1f}", _percent(weight / (whole or 1), whole)


def _percent(fraction: float, whole: float) -> str:
    return f"{100 * fraction:.2f}" if whole else _UNDEFINED


def _table(headings: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    """Names on the left and numbers on the right. Nothing is cut to fit a terminal."""
    lines = [[harmless(cell) for cell in row] for row in (headings, *rows)]
    widths = [max(map(cell_len, column)) for column in zip(*lines, strict=True)]
    lines.insert(1, ["-" * width for width in widths])
    return "".join(
        name
        + " " * (widths[0] - cell_len(name))
        + "".join(cell.rjust(width + 2) for cell, width in zip(cells, widths[1:], strict=True))
        + "\n"
        for name, *cells in lines
    )
