"""A breakdown as a bar chart. Needs matplotlib, which the `plot` extra installs."""

import io
import logging
import warnings
from pathlib import Path
from typing import TYPE_CHECKING

from framesem_allennlp.display.controls import harmless
from framesem_allennlp.errors import FramesemError, require_extra
from framesem_allennlp.scoring.breakdown import Breakdown
from framesem_allennlp.scoring.error_kinds import CORRECT
from framesem_allennlp.scoring.scorer import ratio

if TYPE_CHECKING:
    from matplotlib.figure import Figure

logger = logging.getLogger(__name__)

FORMATS = ("png", "svg", "pdf")
MOST_ROWS = 25
_LONGEST_LABEL = 40
_COLOURS = ("#0072b2", "#e69f00")  # Okabe and Ito's, which colour-blind readers can tell apart.


def plot_format(path: Path) -> str:
    """The format that `path` names, once it is known that the plot can be drawn."""
    suffix = path.suffix.lower().removeprefix(".")
    if suffix not in FORMATS:
        raise FramesemError(f"Cannot plot to {path}: the name must end in .png, .svg or .pdf.")
    require_extra("plot", "A plot", matplotlib="matplotlib")
    return suffix


def render_plot(breakdown: Breakdown, file_format: str) -> bytes:
    import matplotlib

    image = io.BytesIO()
    with (
        # A name such as "$x$" is not mathematics, whatever the user's matplotlibrc says.
        matplotlib.rc_context(
            {"text.parse_math": False, "text.usetex": False, "svg.fonttype": "none"}
        ),
        warnings.catch_warnings(record=True) as caught,
    ):
        warnings.simplefilter("always", UserWarning)
        _draw(breakdown).savefig(image, format=file_format, dpi=150)
    if file_format != "svg" and any("Glyph" in str(warning.message) for warning in caught):
        logger.warning("The plot's font lacks some letters of the names. An .svg plot keeps them.")
    return image.getvalue()


def _draw(breakdown: Breakdown) -> "Figure":
    from matplotlib.figure import Figure

    rows, total = breakdown.rows(), breakdown.total
    title = f"{breakdown.name} by {breakdown.by}"
    if len(rows) > MOST_ROWS:
        title += f": the {MOST_ROWS} commonest of {len(rows):,}"
        rows = dict(list(rows.items())[:MOST_ROWS])
    if breakdown.by == "error":
        rows.pop(CORRECT, None)
        labels = list(rows)
        series = {
            "of gold weight": [ratio(row.gold, total.gold) for row in rows.values()],
            "of predicted weight": [ratio(row.predicted, total.predicted) for row in rows.values()],
        }
    else:
        labels = [f"{_shortened(name)}  ({row.gold:,.1f})" for name, row in rows.items()]
        series = {
            "precision": [row.precision for row in rows.values()],
            "recall": [row.recall for row in rows.values()],
        }

    figure = Figure(figsize=(8, 2 + 0.34 * len(rows)), layout="constrained")
    figure.suptitle(
        f"{title}\nAll: precision {total.precision:.1%}, recall {total.recall:.1%}, "
        f"F1 {total.f1:.1%}"
    )
    axes = figure.subplots()
    for (name, fractions), shift, colour in zip(series.items(), (-0.2, 0.2), _COLOURS, strict=True):
        bars = axes.barh(
            [index + shift for index in range(len(rows))],
            [100 * fraction for fraction in fractions],
            height=0.38,
            color=colour,
            label=name,
        )
        axes.bar_label(bars, fmt="%.1f", padding=2, fontsize=7)
    axes.set_yticks(range(len(rows)), labels)
    axes.set_ylim(max(len(rows), 1) - 0.4, -0.6)
    axes.set_xlabel("percent")
    if breakdown.by != "error":
        unit = "length in tokens" if breakdown.by == "length" else breakdown.by
        axes.set_ylabel(f"{unit} (gold weight)")
        axes.set_xticks(range(0, 101, 20))
    if rows:
        figure.legend(loc="outside lower center", ncols=2, frameon=False)
    else:
        nothing = "No errors" if total.gold else "Nothing to count"
        axes.text(0.5, 0.5, nothing, ha="center", transform=axes.transAxes)
        axes.set_axis_off()
    axes.spines[["top", "right"]].set_visible(False)
    axes.grid(axis="x", alpha=0.3)
    axes.set_axisbelow(True)
    return figure


def _shortened(name: str) -> str:
    name = harmless(name)
    return name if len(name) <= _LONGEST_LABEL else name[: _LONGEST_LABEL - 1] + "…"
