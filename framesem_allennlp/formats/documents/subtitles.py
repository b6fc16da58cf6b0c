"""The speech in subtitles, joined across cues. A paragraph is a speaker's turn."""

import html
import re
from collections.abc import Iterator

import pysubs2

from framesem_allennlp.annotations import Record
from framesem_allennlp.errors import CorpusError
from framesem_allennlp.formats.documents.prose import prose_records
from framesem_allennlp.formats.interface import Input

_PAUSE_MILLISECONDS = 2000
_NEW_SPEAKER = re.compile(r"(?:>>+|[-–](?![-\d]))\s*")
_SOUND = re.compile(r"\[[^\[\]]*\]|\([A-Z ]{4,}\)|[♪♫]")
_SENTENCE_END = re.compile(r"(?<!\.\.)[.!?][\"'”’)]*$")
_ELLIPSIS = r"(?:\.\.\.|…)"
_VOICE = re.compile(r"<v[ .][^<>]*>")
_WORD_TIME = re.compile(r"<[\d:]+\.\d+>")
_TIMES = re.compile(r"(?m)^[\d:.,]+ *-->.*")
_CUE = re.compile(r"(?m)^.*-->.*(?:\n.+)*")


def read_subtitles(given: Input, *, kind: str) -> Iterator[Record]:
    text = given.text()
    # Automatic captions time each word, and show each line again as it scrolls up.
    rolling = _WORD_TIME.search(text) is not None
    if kind == "vtt":
        text = _bare_cues(text)
    with given.reading_as("subtitles"):
        cues = pysubs2.SSAFile.from_string(text, kind).get_text_events()
    # pysubs2 takes a line of times that it cannot read for speech.
    for cue in cues:
        if broken := _TIMES.search(cue.plaintext):
            raise CorpusError(f"{given.name} has times that cannot be read: {broken[0][:60]!r}.")
    if not cues:
        raise CorpusError(f"{given.name} has no subtitles under times such as 00:00:01,000.")
    return prose_records(_turns(cues, rolling), given)


def _bare_cues(text: str) -> str:
    """pysubs2 would take WebVTT's notes and the names of its cues for speech."""
    speaker = None

    def turn(voice: re.Match[str]) -> str:
        nonlocal speaker
        previous, speaker = speaker, voice[0]
        return "" if speaker == previous else ">> "

    return _VOICE.sub(turn, _WORD_TIME.sub("", "\n\n".join(_CUE.findall(text))))


def _turns(cues: list[pysubs2.SSAEvent], rolling: bool) -> Iterator[str]:
    lines: list[str] = []
    previous, end = "", 0
    for cue in cues:
        paused = cue.start - end >= _PAUSE_MILLISECONDS
        end = cue.end
        for line in map(str.strip, _SOUND.sub("", html.unescape(cue.plaintext)).split("\n")):
            if not line or (rolling and line == previous):
                continue
            previous = line
            speaker = _NEW_SPEAKER.match(line)
            if speaker or (paused and lines and _SENTENCE_END.search(lines[-1])):
                yield _joined(lines)
                lines = []
            lines.append(line[speaker.end() :] if speaker else line)
            paused = False
    yield _joined(lines)


def _joined(lines: list[str]) -> str:
    """Dots that end one line and start the next only say that the sentence goes on."""
    return re.sub(f"{_ELLIPSIS}\n{_ELLIPSIS}|\n", " ", "\n".join(lines))
