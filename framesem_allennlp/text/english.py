"""The English words that tell whether a full stop ends a sentence."""


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


LEADING_ABBREVIATIONS = _words(
    """Mr. Mrs. Ms. Messrs. Dr. Prof. Rev. Fr. Hon. Pres. Gov. Sen. Rep. Gen. Adm. Col. Maj. Capt.
    Cmdr. Lt. Sgt. Cpl. Pvt. Mt. Ft. vs. v. cf. viz. e.g. i.e. E.g. I.e. a.k.a. approx."""
)
"""Those that lead into what follows, and so never end a sentence."""

OTHER_ABBREVIATIONS = _words(
    """etc. al. Sr. Jr. St. Ave. Blvd. Rd. Dept. dept. Univ. Assn. Esq. Ph.D. ft. lb. lbs. oz. sq.
    spp. pp. Fig. Figs. Vol. vol. Nos. Eq. ext. Tel. tel."""
)
"""Those that keep their stop in one token, as the leading ones do, but may end a sentence."""

BEFORE_NUMBER = _words(
    """no nos nr p pp art arts sec sect ch chap fig figs ca est pop op vol vols para pt ref refs eq
    bk ed ver apt ste rm rte hwy tel ext max min avg approx abt fl rs
    jan feb mar apr jun jul aug sep sept oct nov dec"""
)
"""In lower case and without the stop. Several are also words, so only a number tells."""

WEEKDAYS = _words("Mon Tue Tues Wed Thu Thur Thurs Fri Sat Sun")

LETTERED = _words(
    """annex appendix block building category class column company concourse exhibit factor figure
    gate grade group hepatitis influenza item letter level list model option panel part phase plan
    platform point room row schedule section series side size stage step table team terminal type
    unit version vitamin wing zone"""
)
"""Nouns after which a capital letter is a label, as in "plan B", and not someone's initial."""

SENTENCE_STARTERS = _words(
    """A After All Also Although An And As At Because Before But By Did Do For From He Her Here His
    How However I If In It Its Later Many Meanwhile Most My Now On Our She Since So Some That The
    Their Then There These They This Those Today We What When Where While Who Why Yet You Your"""
)
"""After "U.S." or "etc." a capital may be a name. These words are not names."""

SPEECH_VERBS = _words(
    """added answered asked asks called cried demanded exclaimed muttered replied said says screamed
    shouted snapped whispered wondered yelled"""
)
