"""One spelling for each value. Every function here takes and gives whole arrays, in which empty means missing."""

from __future__ import annotations

from collections.abc import Iterable, Mapping

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from siftwell.matching import vocabulary
from siftwell.matching.arrays import Text, as_text, flags, only_digits

LONGEST = 200  # characters; comparing takes the square of the length, and more would tell nothing new
_LETTERS = {"ß": "ss", "æ": "ae", "œ": "oe", "ø": "o", "ł": "l", "đ": "d", "ð": "d", "þ": "th", "ı": "i", "ё": "е"}
_SPACES = " \t\n\v\f\r\x1c\x1d\x1e\x1f"  # as Unicode has them, so that a value's neighbours have no effect
_FILLERS = [
    *(run[0] * length for run in ("000", "99999", "111111", "xx", "zzz") for length in range(len(run), 41)),
    *(f"{zero}12345678{end}" for zero in ("", "0") for end in ("", "9", "0", "90")),
]
_FORMULA_ERROR = f"^{vocabulary.FORMULA_ERROR}$"
_ROUNDED = f"^{vocabulary.ROUNDED}$"
_SPREADSHEET_EPOCH = 25_569  # its number for 1970-01-01
UNSPACED_NAME = r"^(?:\p{Han} ?){2,4}$"  # the family name comes first, and has one character unless there are four
_FAMILY_NAME_FIRST = r"^\S{2,} (?:\S \S|\S+ \S+(?:[ое]вич|[ое]вна|ична|ьич))$"  # before initials or a patronymic
_NO_DATES = ["19000101", "18991230", "18991231", "18000101", "17530101", "00010101", "99991231", "99999999"]
_GENERATION = f"(?:{'|'.join([*vocabulary.GENERATIONS, *vocabulary.GENERATIONS.values()])})"
_CENTURY_TURNS = "30"  # a year of two digits below this is in the 2000s


def replaced(text: Text, pattern: str, replacement: str) -> Text:
    return pc.replace_substring_regex(text, pattern, replacement)


def fits(text: Text, pattern: str) -> pa.BooleanArray:
    return pc.match_substring_regex(text, pattern)


def any_word(words: Iterable[str]) -> str:
    return f"(?:{'|'.join(words)})"


def joined(*parts: Text | str, separator: str = "") -> Text:
    scalars = [pa.scalar(part, pa.large_string()) if isinstance(part, str) else part for part in (*parts, separator)]
    return pc.binary_join_element_wise(*scalars)


def _blanked(text: Text, where: pa.BooleanArray) -> Text:
    return pc.if_else(where, "", text) if where.true_count else text


def _among(text: Text, values: Iterable[str]) -> pa.BooleanArray:
    return pc.is_in(text, as_text(list(values)))


def _changed_where(text: Text, pattern: str, *changes: tuple[str, str]) -> Text:
    """Looking for a pattern is several times faster than replacing it, so only what fits is passed on."""
    if not (found := fits(text, pattern)).true_count:
        return text
    changed = text.filter(found)
    for old, new in changes:
        changed = replaced(changed, old, new)
    return pc.replace_with_mask(text, found, changed)


def folded(text: Text) -> Text:
    """In lower case, without accents or outer spaces."""
    if len(text) and pc.max(pc.binary_length(text)).as_py() > LONGEST:
        text = pc.utf8_slice_codeunits(text, 0, LONGEST)
    if not pc.string_is_ascii(text).false_count:
        return pc.ascii_trim(pc.ascii_lower(text), _SPACES)
    text = replaced(pc.utf8_lower(pc.utf8_normalize(text, "NFKD")), r"[\x{300}-\x{36f}]", "")
    for letter, plain in _LETTERS.items():
        text = pc.replace_substring(text, letter, plain)
    return pc.utf8_trim_whitespace(text)


def plain(text: Text) -> Text:
    """Folded words with one space between them. Placeholders become missing."""
    marks = (f"['’`]|{_FORMULA_ERROR}", ""), (r"[^\pL\pN\pM]+", " ")
    text = pc.ascii_trim(_changed_where(folded(text), r"[^a-z0-9 ]|  ", *marks), " ")
    return _blanked(text, _among(text, [*vocabulary.PLACEHOLDERS, *_FILLERS]))


def respelled(text: Text, spellings: Mapping[str, str]) -> Text:
    """Replace whole words. An empty spelling drops the word, unless nothing would be left."""
    lists = pc.split_pattern(text, " ")
    words = lists.flatten()
    known = pc.index_in(words, as_text(list(spellings)))
    if known.null_count == len(known):
        return text
    words = pc.coalesce(as_text(list(spellings.values())).take(known), words)
    kept = flags(pc.not_equal(words, ""))
    offsets = np.concatenate([[0], np.cumsum(kept)])[lists.offsets.to_numpy()]
    result = pc.binary_join(pa.LargeListArray.from_arrays(offsets, words.filter(kept)), as_text([" "])[0])
    return pc.if_else(pc.equal(result, ""), text, result)


def code(text: Text) -> Text:
    """Letters and digits only. Leading zeros go, since spreadsheets lose them."""
    text = _changed_where(text, r"\.0+$|\+", (rf"^(\d+)\.0+$|{_ROUNDED}", r"\1"))
    compact = pc.replace_substring(plain(text), " ", "")
    return pc.ascii_ltrim(_blanked(compact, _among(compact, _FILLERS)), "0")


def postcode(text: Text) -> Text:
    return code(_changed_where(text, r"\d{5}[- ]\d{4}", (r"^\s*(\d{5})[- ]\d{4}\s*$", r"\1")))


def phone(text: Text) -> Text:
    """The last nine digits, which are the same with or without a calling code or a trunk prefix."""
    ending = rf"(?i)(\d)\s*(?:(?:ext|x|#)[a-z. ]*\d+|\.0)\s*$|{_ROUNDED}"
    digits = only_digits(_changed_where(text, r"[a-zA-Z#]|\.0$", (ending, r"\1")))
    repeated = any_word(f"{digit}{{7}}" for digit in range(10))
    useless = fits(digits, rf"^\d{{0,4}}$|{repeated}$|^{vocabulary.COUNTING}$")
    return pc.ascii_ltrim(pc.utf8_slice_codeunits(_blanked(digits, useless), -9), "0")


def email(text: Text) -> Text:
    spelled_out, around = r" +at +| *[(\[]at[)\]] *", r"^.*<|>.*$|^mailto:|\+[^@]*|\s"
    text = _changed_where(folded(text), r"[<+\s(\[]|^mailto:", (spelled_out, "@"), (around, ""))
    useless = rf"^[^@]{{0,7}}$|^{any_word(vocabulary.PLACEHOLDER_MAILBOXES)}@|^no[._-]?(?:e?mail|reply)@"
    placeholders = [words.replace(" ", "") for words in vocabulary.PLACEHOLDERS]
    return _blanked(text, pc.or_(fits(text, useless), _among(text, placeholders)))


def street(text: Text) -> Text:
    # In German and Dutch the type is the end of the street's name.
    text = _changed_where(plain(text), "strasse|straat", (r" ?(?:strasse|straat)\b", "str"))
    return respelled(text, vocabulary.ADDRESS_SPELLINGS)


def place(text: Text) -> Text:
    return respelled(plain(text), vocabulary.PLACE_SPELLINGS)


def region(text: Text) -> Text:
    text = plain(text)
    known = pc.index_in(text, as_text(list(vocabulary.REGIONS)))
    return pc.coalesce(as_text(list(vocabulary.REGIONS.values())).take(known), text)


def organisation(text: Text) -> Text:
    undotted = _changed_where(text, r"\.", (r"\b(\pL)\.", r"\1"))  # so that S.A. is one word
    return respelled(plain(undotted), vocabulary.ORGANISATION_SPELLINGS)


def gender(text: Text) -> Text:
    """Also from a title. Dr tells nothing, and neither does Mr & Mrs."""
    text = respelled(plain(text), vocabulary.GENDERS_OF_TITLES | vocabulary.GENDERS)
    return _blanked(text, fits(text, f"^{any_word(vocabulary.TITLES)}( |$)|^[mf] (and )?[mf]$"))


def gender_of_name(text: Text) -> Text:
    title = any_word(vocabulary.TITLES)
    return gender(as_text(pc.struct_field(pc.extract_regex(plain(text), f"^(?P<t>(?:{title} (?:and )?)+)"), "t")))


def other(text: Text) -> Text:
    """The start of a web address says nothing."""
    return _changed_where(plain(text), "^(?:https?|www) ", ("^(?:https? )?(?:www )?", ""))


def name(text: Text) -> Text:
    """Without titles before it or honours after it."""
    titles, endings = any_word(vocabulary.TITLES), any_word(vocabulary.NAME_ENDINGS)
    pattern = f"^(?:{titles} )+|(?: {endings})+$"
    return _changed_where(plain(text), pattern, (pattern, ""))


def given_name(text: Text) -> Text:
    text = name(text)
    return _blanked(text, _among(text, vocabulary.TITLES))


def family_name(text: Text) -> Text:
    return _changed_where(name(text), f" {_GENERATION}$", (f" {_GENERATION}$", ""))


def name_part(text: Text, part: str) -> Text:
    """The `given`, `middle` or `family` name, or the `generation`, in a whole name."""
    endings = any_word([_GENERATION, *vocabulary.NAME_ENDINGS])
    text = _changed_where(folded(text), ",", (rf",\s*({endings})\b", r" \1"))
    text = name(_changed_where(text, ",", (rf"^([^,]+),([^,\d]+?)((?: {endings}\.?)*)$", r"\2 \1\3")))
    if (unspaced := fits(text, UNSPACED_NAME)).true_count:
        turned = replaced(pc.replace_substring(text, " ", ""), "^(..)(..)$|^(.)(.+)$", r"\2\4 \1\3")
        text = pc.if_else(unspaced, turned, text)
    text = _changed_where(text, _FAMILY_NAME_FIRST, (r"^(\S+) (.+)$", r"\2 \1"))
    particles = rf"\b{any_word(vocabulary.PARTICLES)} "
    text = _changed_where(text, particles, (particles, ""))
    pattern = rf"^(?:(?P<given>\S+) (?:(?P<middle>.+?) )??)??(?P<family>\S+)(?: (?P<generation>{_GENERATION}))?$"
    found = as_text(pc.struct_field(pc.extract_regex(text, pattern), part))
    return respelled(found, vocabulary.GENERATIONS) if part == "generation" else found


def month(text: Text) -> Text:
    numbers = {name: str(number) for number, name in enumerate(vocabulary.MONTHS, 1)}
    return respelled(pc.utf8_slice_codeunits(code(text), 0, 3), numbers)


def date_of_parts(years: Text, months: Text, days: Text) -> Text:
    """As YYYYMMDD, with zeros for a part that is not known."""
    century = pc.if_else(pc.less(years, _CENTURY_TURNS), "20", "19").cast(pa.large_string())
    years = pc.if_else(pc.equal(pc.binary_length(years), 2), joined(century, years), years)
    dates = joined(pc.utf8_lpad(years, 4, "0"), pc.utf8_lpad(months, 2, "0"), pc.utf8_lpad(days, 2, "0"))
    return _blanked(dates, pc.or_(pc.invert(fits(dates, r"^\d{8}$")), _among(dates, [*_NO_DATES, "0" * 8])))


def _without_day_numbers(text: Text) -> Text:
    """A spreadsheet's date that has lost its format is the number of its day."""
    found = fits(text, r"^[1-5]\d{4}$")
    days = pc.subtract(text.filter(found).cast("int32"), pa.scalar(_SPREADSHEET_EPOCH, "int32")).cast("date32")
    return pc.replace_with_mask(text, found, pc.replace_substring(as_text(days), "-", " "))


def date(text: Text, *, day_first: bool) -> Text:
    """A date that cannot exist is kept, since it is mostly a real one with a slip of the finger."""
    text = replaced(folded(text), r"[t ]+\d\d?:\d\d.*$|\.0$", "")
    text = replaced(replaced(text, r"(\d)(?:st|nd|rd|th|er)\b", r"\1"), r"[^a-z0-9]+", " ")
    text = _without_day_numbers(respelled(pc.ascii_trim(text, " "), vocabulary.DATE_SPELLINGS))
    text = replaced(text, r"^(\d\d?) ?([a-z]{3})[a-z]* ?(\d{4}|\d\d)$", r"\3-\2-\1")
    text = replaced(text, r"^([a-z]{3})[a-z]* (\d\d?) (\d{4}|\d\d)$", r"\3-\1-\2")
    text = replaced(text, r"^([0-3]?\d)([0-3]\d)((?:19|20)\d\d)$", r"\1 \2 \3")  # no month is 19 or 20
    text = replaced(text, r"^(\d\d)(\d\d)(\d\d)$", r"\1 \2 \3")
    text = replaced(text, r"^(\d{4}) (\w+) (\d\d?)$|^(\d{4})(\d\d)(\d\d)$", r"\1\4-\2\5-\3\6")
    over_twelve, year = r"(1[3-9]|[23]\d)", r"(\d{4}|\d\d)"
    text = replaced(text, rf"^{over_twelve} (\d\d?) {year}$", r"\3-\2-\1")
    text = replaced(text, rf"^(\d\d?) {over_twelve} {year}$", r"\3-\1-\2")
    text = replaced(text, rf"^(\d\d?) (\d\d?) {year}$", r"\3-\2-\1" if day_first else r"\3-\1-\2")
    text = replaced(text, r"^(\d{4})(?: (\d\d?))?$", r"\1-\2-")
    parts = pc.extract_regex(text, r"^(?P<year>\d+)-(?P<month>\w*)-(?P<day>\d*)$")
    years, months, days = (as_text(pc.struct_field(parts, part)) for part in ("year", "month", "day"))
    return date_of_parts(years, month(months), days)
