"""What the headings of price files mean."""

import re
import unicodedata

from thorndike.files.table import key_of

CLOSES = ("adjusted", "close", "price")
"""The columns that can serve as the price, best first."""

_SPELLINGS = {
    "adjusted": "adjclose adjustedclose adjusted closeadj closeadjusted adjcloseprice adjprice "
    "adjustedcloseprice adjustedclosingprice adjustedprice cierreajustado",
    "close": "close c closelast closeprice closingprice closing pxlast schluss schlusskurs cierre "
    "cloture fechamento chiusura slot",
    "price": "price last lastprice settle nav value kurs zuletzt ultimo dernier precio cours",
    "open": "open o openprice eroffnung erster apertura ouverture abertura",
    "high": "high h highprice hoch maximo maxima massimo plushaut",
    "low": "low l lowprice tief minimo minima plusbas",
    "volume": "volume v vol volumen",
    "symbol": "symbol ticker tic name stock instrument code",
}
_MEANINGS = {word: field for field, words in _SPELLINGS.items() for word in words.split()}
_DATE_WORDS = re.compile(r"date|time|^(day|datum|fecha|data|unix|epoch|month|period|t|ts|dt)$")
_LONGEST_HEADING = 100
_NOT_SYMBOLS = {"prev", "previous", "adj", "adjusted", "avg", "average", "log", "pct", "lag"}


def _key(heading: str) -> str:
    letters = unicodedata.normalize("NFKD", heading[:_LONGEST_HEADING])
    return key_of(re.sub(r"^\d+[a-z]?\.\s", "", letters))


def field_of(heading: str) -> str | None:
    field = _MEANINGS.get(_key(heading))
    is_adjusted = field in CLOSES and re.search(
        r"[(\[]adj(?!.*splits?\W*$)", heading[:_LONGEST_HEADING].lower()
    )
    return "adjusted" if is_adjusted else field


def is_vague(heading: str) -> bool:
    """Exchanges also head their turnover so."""
    return _key(heading) == "value"


def means_date(heading: str) -> bool:
    return bool(_DATE_WORDS.search(_key(heading)))


def symbol_and_field(heading: str) -> tuple[str, str] | None:
    """The two halves of a heading such as AAPL.Close or Close_AAPL."""
    for gap in re.finditer(r"[._ :/-]+", heading[:_LONGEST_HEADING]):
        halves = heading[: gap.start()], heading[gap.end() :]
        for symbol, field in (halves, halves[::-1]):
            is_symbol = symbol.isupper() and " " not in symbol and _key(symbol) not in _NOT_SYMBOLS
            if is_symbol and len(field) > 2 and field_of(field):
                return symbol, field
    return None
