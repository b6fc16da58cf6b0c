"""Digits for the English numbers that FrameNet lists in words."""

from collections.abc import Sequence

# (cardinal, ordinal), in order of value.
_UNDER_TWENTY = (
    "zero zeroth, one first, two second, three third, four fourth, five fifth, six sixth, "
    "seven seventh, eight eighth, nine ninth, ten tenth, eleven eleventh, twelve twelfth, "
    "thirteen thirteenth, fourteen fourteenth, fifteen fifteenth, sixteen sixteenth, "
    "seventeen seventeenth, eighteen eighteenth, nineteen nineteenth"
)
_TENS = (
    "twenty twentieth, thirty thirtieth, forty fortieth, fifty fiftieth, sixty sixtieth, "
    "seventy seventieth, eighty eightieth, ninety ninetieth"
)
_NUMBERS = {
    word: (value, is_ordinal)
    for value, pair in (
        *enumerate(_UNDER_TWENTY.split(", ")),
        *zip(range(20, 100, 10), _TENS.split(", "), strict=True),
        (100, "hundred hundredth"),
        (1000, "thousand thousandth"),
    )
    for word, is_ordinal in zip(pair.split(), (False, True), strict=True)
}


def numerals(words: Sequence[str]) -> set[str]:
    """Gives "21" for "twenty one", "19th" for "nineteenth", and nothing for other words."""
    if not words or not all(word in _NUMBERS for word in words):
        return set()
    total = 0
    for word in words:
        value, is_ordinal = _NUMBERS[word]
        if total and value >= 100:
            total *= value
        elif total % 10 == 0:
            total += value
        else:
            return set()
    ending = words[-1][-2:] if is_ordinal else ""
    return {f"{total}{ending}", f"{total:,}{ending}"}
