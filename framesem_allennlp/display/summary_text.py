"""Shows a summary, or a comparison of groups, as wrapped text."""

from typing import TextIO

from rich.cells import cell_len
from rich.text import Text

from framesem_allennlp.analysis.profiles import Profile
from framesem_allennlp.analysis.rankings import Ranking
from framesem_allennlp.analysis.summary import FrameCount, Summary, counted
from framesem_allennlp.display.charts import CLEAR, HOW_TO_READ, figure, interval, percent
from framesem_allennlp.display.terminal import Screen, padded, styled

_CHART_WIDTH = 30
_FILLER_WIDTH = 60


def write_summary(summary: Summary, stream: TextIO) -> None:
    screen = Screen(stream)
    screen.write(styled(summary.headline()))
    if not summary.frames:
        return
    if summary.distinctive:
        _write_contrasts(screen, summary)
    else:
        _write_chart(screen, summary)
    digits = len(f"{summary.frames[0].count:,}")
    for frame in summary.frames:
        screen.blank()
        often = f"  {counted(frame.count, 'time')} in {counted(frame.texts, 'text')}"
        screen.write(Text.assemble(styled(frame.name, "bold cyan"), (often, "dim")))
        if summary.by is None:
            rows = [("(evoked by)", frame.count, frame.targets)]
            rows += [(role.name, role.count, role.fillers) for role in frame.roles]
            _write_fillers(screen, rows, "  ", digits)
            for _, profile in frame.in_groups:
                _write_profile(screen, profile, "  ", digits)
        else:
            _write_groups(screen, frame, digits)


def _write_chart(screen: Screen, summary: Summary) -> None:
    screen.blank()
    most = summary.frames[0].count
    digits = len(f"{most:,}")
    names = padded([frame.name for frame in summary.frames])
    room = max(min(_CHART_WIDTH, screen.width - cell_len(names[0]) - digits - 4), 1)
    for name, frame in zip(names, summary.frames, strict=True):
        bar = "■" * max(round(room * frame.count / most), 1)
        screen.write(Text.assemble(f"{name}  {frame.count:>{digits},}  ", (bar, "cyan")))


def _write_contrasts(screen: Screen, summary: Summary) -> None:
    for group in summary.groups:
        screen.blank()
        size = f"  {counted(group.documents, 'document')}, {counted(group.words, 'word')}"
        screen.write(Text.assemble(styled(f"What sets {group.name} apart", "bold"), (size, "dim")))
        standings = summary.distinctive[group.name]
        if not standings:
            screen.write(styled("  No frame is commoner here than in the other groups.", "dim"))
            continue
        heading, *names = padded(["frame", *(standing.frame for standing in standings)])
        screen.write(styled(f"  {heading}    count   rate  others  ratio  interval", "dim"))
        for name, each in zip(names, standings, strict=True):
            ratio = each.ratio or each.rate
            figures = (
                f"  {each.count:>7,} {figure(each.rate.value):>6} {figure(each.other_rate or 0):>7}"
                f" {figure(ratio.value):>6}  {interval(ratio)}{' *' * each.is_clear}"
            )
            screen.write(Text.assemble("  ", (name, "cyan"), figures))
    screen.blank()
    screen.write(styled(f"* {CLEAR} {HOW_TO_READ}", "dim"))


def _write_groups(screen: Screen, frame: FrameCount, digits: int) -> None:
    for standing, profile in frame.in_groups:
        often = f"  {counted(standing.count, 'time')} in {counted(standing.documents, 'document')}"
        often += f", a rate of {figure(standing.rate.value)} ({interval(standing.rate)})"
        screen.write(Text.assemble("  ", styled(standing.group or "", "bold"), often))
        if profile.count:
            _write_profile(screen, profile, "    ", digits)


def _write_profile(screen: Screen, profile: Profile, indent: str, digits: int) -> None:
    rows = [
        ("(doer)", profile.count - profile.no_doer, profile.doers),
        ("(undergoer)", profile.count - profile.no_undergoer, profile.undergoers),
    ]
    _write_fillers(screen, [row for row in rows if row[1]], indent, digits)
    shares = [
        percent(n, profile.count) for n in (profile.no_doer, profile.passive, profile.negated)
    ]
    note = "No doer is named in {}. Passive: {}. Negated: {}.".format(*shares)
    screen.write(styled(note, "dim"), lead=Text(indent))
    for example in profile.examples:
        sentence = Text.assemble(
            styled(example.before),
            styled(example.target, "bold underline"),
            styled(example.after),
            styled(f"  ({example.document or f'record {example.record}'})", "dim"),
        )
        screen.write(sentence, lead=Text(f"{indent}> "))


def _write_fillers(
    screen: Screen, rows: list[tuple[str, int, Ranking]], indent: str, digits: int
) -> None:
    for name, (_, count, ranking) in zip(padded([row[0] for row in rows]), rows, strict=True):
        fillers = []
        for words, times in ranking:
            text = styled(words)
            text.truncate(_FILLER_WIDTH, overflow="ellipsis")
            fillers.append(Text.assemble(text, (f" ({times:,})", "dim")))
        if ranking.more:
            fillers.append(styled(f"and {ranking.more:,} more", "dim"))
        lead = Text.assemble(indent, (name, "cyan"), f"  {count:>{digits},}  ")
        screen.write(Text(", ").join(fillers), lead=lead)
