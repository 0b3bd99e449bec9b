"""Dates in any mix of spellings. pandas takes one format for a whole column, and swaps days and months otherwise."""

from dataclasses import dataclass
from datetime import date, timedelta

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from lab.i18n.text import Message, msg, pmsg

_MONTH_NAMES = (
    "january januar jänner janvier enero janeiro gennaio januari января",
    "february februar février fevrier febrero fevereiro febbraio februari февраля",
    "march märz mär mrz maerz mars marzo março maart mrt maret mac марта",
    "april avril abril aprile апреля",
    "may mai mayo maio maggio mei мая",
    "june juni juin junio junho giugno июня",
    "july juli juillet julio julho luglio julai июля",
    "august août aout agosto augustus agustus ogos августа",
    "september septembre septiembre setembro settembre сентября",
    "october oktober octobre octubre outubro ottobre октября",
    "november novembre noviembre novembro ноября",
    "december dezember décembre decembre diciembre dezembro dicembre desember disember декабря",
)
MONTHS = {
    name[:length]: month
    for month, names in enumerate(_MONTH_NAMES, 1)
    for name in names.split()
    for length in (3, 4, None)
}
_SHOWN_MONTHS = (
    *(pmsg("in a date", "January"), pmsg("in a date", "February"), pmsg("in a date", "March")),
    *(pmsg("in a date", "April"), pmsg("in a date", "May"), pmsg("in a date", "June")),
    *(pmsg("in a date", "July"), pmsg("in a date", "August"), pmsg("in a date", "September")),
    *(pmsg("in a date", "October"), pmsg("in a date", "November"), pmsg("in a date", "December")),
)
_ORDINAL, _BETWEEN = r"(?:st|nd|rd|th|er|º)?", r"[-/., 年月년월]+(?:of |del? )?"
_DATE = (
    rf"^(?:\pL+\.?,? )??(?P<first>\d{{1,4}}|\pL{{3,}}){_ORDINAL}(?P<mark>{_BETWEEN})"
    rf"(?:(?P<second>\d\d?|\pL{{3,}}){_ORDINAL}{_BETWEEN})?'?(?P<third>\d{{1,4}})[日일.]?"
    r"(?:[ t,]+(?:at )?(?P<hour>\d\d?)[:.h](?P<minute>\d\d)(?:[:.](?P<seconds>\d\d(?:\.\d+)?))? ?(?P<half>[ap]\.?m\.?)?"
    r" ?(?:(?P<sign>[+-])(?P<zone_hour>\d\d):?(?P<zone_minute>\d\d)?|\pL.{0,24})?)?$"
)
_ISO = r"\d{4}-\d\d-\d\d(?:[ T]\d\d:\d\d(?::\d\d(?:\.\d{1,6})?)?)?"
_SPREADSHEET_DAYS = 10_000, 80_000  # 1927 to 2119: dates that lost their format, and cannot be years
_JOINED_DATES = 1800_00_00, 2200_00_00
DAYS_IN_A_YEAR = 365.2425
# In dates such as 24-12-31, the last numbers are days if there are many of them, and the first ones years if few.
_MANY_DAYS, _FEW_YEARS = 15, 10
# In years, for those written with two digits:
_NEAR_FULL_YEARS = 50  # how far after the column's full years they may lie
_USUALLY_AHEAD, _MOST_AHEAD = 20, 30  # how far after the present: without any to go by, and at most
_LONGEST_BREAK = 10  # between years that run on from the present


@dataclass(frozen=True)
class DateStyle:
    """How one column writes the dates that could be read in two ways."""

    month_first: tuple[str, ...] = ()  # the marks, such as '/', with which 1/2 is in January
    year_first: bool = False  # as in 24-12-31
    last_year: int = 2068  # a year of two digits is this one, or one of the 99 before it
    settled: bool = False  # whether some date shows which comes first, the day or the month
    doubtful: str = ""  # a date whose order the column leaves open


def date_style(written: pd.Series, of_birth: bool = False, others: DateStyle | None = None) -> DateStyle:
    """From a column's distinct cells. `others` is the style of a settled column of the same file."""
    years = written.str[:4][is_iso := written.str.fullmatch(_ISO)].astype(float).to_numpy()
    fields = _Fields(written := written[~is_iso])
    short = fields.numeric & (fields.digits["first"] <= 2) & (fields.digits["third"] == 2)
    first, third = np.unique(fields.first[short]), np.unique(fields.third[short])
    year_first = _year_comes_first(first, third)
    either = fields.numeric & (fields.digits["first"] <= 2) & ~(short & year_first)
    # Above zero for a date that can only have the month first, and below for one that can only have the day first.
    votes = np.where(either, (fields.second > 12).astype(int) - (fields.first > 12), 0)
    month_first, doubtful = [], ""
    for mark in "/-.":
        own = either & (fields.mark == mark)
        borrowed = votes.sum() or (others is not None and "/" in others.month_first)
        if (votes[own].sum() or (borrowed if mark != "." else 0)) > 0:
            month_first.append(mark)
        unsettled = not votes[own].any() and mark != "." and not votes.any() and others is None
        swappable = own & (votes == 0) & (fields.first != fields.second)
        if (unsettled or {-1, 1} <= set(votes[own])) and swappable.any():
            doubtful = doubtful or written.iloc[int(swappable.argmax())]
    year, digits = fields.year(year_first)
    last_year = _last_year(np.unique(year[digits == 2]), np.append(years, year[digits == 4]), of_birth)
    return DateStyle(tuple(month_first), year_first, last_year, bool(votes.any()), doubtful)


def _year_comes_first(first: np.ndarray, third: np.ndarray) -> bool:
    """From the distinct first and last numbers of dates such as 24-12-31, in rising order."""
    if not len(first) or third[-1] > 31:
        return False
    like_days = len(third) >= _MANY_DAYS and third[0] >= 1 and third[-1] >= 28
    like_years = first[0] > 12 and len(first) <= _FEW_YEARS
    return bool(first[-1] > 31 or (like_days and like_years))


def _last_year(short: np.ndarray, full: np.ndarray, of_birth: bool) -> int:
    """Short years lie in the past, unless they run on from the present for a while, as due dates do."""
    present = date.today().year
    last = min(present, int(np.median(full)) + _NEAR_FULL_YEARS) if len(full) else present
    if not len(short):
        return last if of_birth else last + _USUALLY_AHEAD
    years = np.sort(last - (last - short) % 100)
    if not of_birth and last == present:
        ahead = np.append(present, years + 100)
        breaks = np.flatnonzero(np.diff(ahead, append=np.inf) > _LONGEST_BREAK)
        if ahead[breaks[0]] <= present + _MOST_AHEAD:
            last = int(ahead[breaks[0]])
            years = np.sort(last - (last - short) % 100)
    # Halfway through the unused years, so that new rows may be earlier or later.
    halfway = int(years[-1] + years[0] + 100) // 2
    return min(halfway, present) if of_birth else min(halfway, int(years[0]) + 99)


def read_dates(written: pd.Series, style: DateStyle) -> pd.Series:
    """NaT for what is no date."""
    is_iso = written.str.fullmatch(_ISO).to_numpy()
    dates = np.full(len(written), np.datetime64("NaT", "us"))
    dates[is_iso] = pd.to_datetime(written[is_iso], format="ISO8601", errors="coerce")
    if not is_iso.all():
        dates[~is_iso] = _Fields(written[~is_iso]).dates(style)
    return pd.Series(dates, written.index)


def from_numbers(numbers: pd.Series) -> pd.Series:
    """A spreadsheet's day numbers, and dates such as 20241231. NaT for other numbers."""
    dates = pd.to_datetime(numbers.where(numbers.between(*_SPREADSHEET_DAYS)), unit="D", origin="1899-12-30")
    if len(joined := numbers[numbers.between(*_JOINED_DATES)]):
        dates = dates.fillna(pd.to_datetime(joined.astype(int).astype("str"), format="%Y%m%d", errors="coerce"))
    return dates


def as_years(dates: pd.Series) -> pd.Series:
    return 1970 + (dates - pd.Timestamp("1970")) / pd.Timedelta(days=DAYS_IN_A_YEAR)


def as_dates(years: pd.Series) -> pd.Series:
    """The way back from `as_years`, to the second."""
    seconds = ((years.where(years.between(1, 9999)) - 1970) * DAYS_IN_A_YEAR * 86_400).round()
    return pd.Series(seconds.to_numpy().astype("datetime64[s]"), years.index, name=years.name)


def as_day(year: float) -> Message:
    """The way back from `as_years`, as in '5 March 2024'."""
    day = date(1970, 1, 1) + timedelta(seconds=round((year - 1970) * DAYS_IN_A_YEAR * 86_400))
    # Translators: a date, such as 5 March 2024.
    return msg("{day} {month} {year}", day=day.day, month=_SHOWN_MONTHS[day.month - 1], year=day.year)


def _digits(field: str) -> int:
    """0 for a month's name, and -1 for a field that is absent."""
    if not field:
        return -1
    return len(field) if field[0].isdecimal() else 0


class _Fields:
    """The numbers in each date, in the order written. A month's name counts as its number, with no digits."""

    def __init__(self, written: pd.Series) -> None:
        self._found = pc.extract_regex(pc.utf8_lower(pc.utf8_normalize(pa.array(written, pa.string()), "NFKC")), _DATE)
        self.digits: dict[str, np.ndarray] = {}
        self.first, self.second, self.third = (self._numbers(name) for name in ("first", "second", "third"))
        marks, codes = self._distinct("mark")
        self.mark = np.array([mark[:1] for mark in marks], "U1")[codes]
        self.numeric = (self.digits["first"] > 0) & (self.digits["second"] > 0) & ~np.isin(self.mark, [" ", ","])

    def _distinct(self, name: str) -> tuple[list[str], np.ndarray]:
        codes, texts = pd.factorize(pc.struct_field(self._found, name).fill_null("").to_pandas())
        return texts.tolist(), codes

    def _numbers(self, name: str, empty: float = np.nan) -> np.ndarray:
        texts, codes = self._distinct(name)
        self.digits[name] = np.array([_digits(text) for text in texts], int)[codes]
        numbers = [float(t) if t[:1].isdecimal() else MONTHS.get(t, np.nan) if t else empty for t in texts]
        return np.array(numbers, float)[codes]

    def _starts_with_year(self, year_first: bool) -> np.ndarray:
        return (self.digits["first"] == 4) | (self.numeric & (self.digits["third"] == 2) & year_first)

    def year(self, year_first: bool) -> tuple[np.ndarray, np.ndarray]:
        """As written, and its number of digits."""
        leads = self._starts_with_year(year_first)
        return np.where(leads, self.first, self.third), np.where(leads, self.digits["first"], self.digits["third"])

    def dates(self, style: DateStyle) -> np.ndarray:
        leads, (year, digits) = self._starts_with_year(style.year_first), self.year(style.year_first)
        year = np.where(digits == 2, style.last_year - (style.last_year - year) % 100, year)
        named_first, named_second = self.digits["first"] == 0, self.digits["second"] == 0
        usually = np.isin(self.mark, style.month_first)
        month_first = named_first | (self.numeric & ((self.second > 12) | (usually & (self.first <= 12))))
        month = np.where(month_first & ~leads, self.first, self.second)
        day = np.where(leads, self.third, np.where(month_first, self.second, self.first))
        # 'March 2024', '2024-03' and '03/2024' stand for the first of the month.
        padded = np.where(leads, self.digits["third"], self.digits["first"]) == 2
        monthly = (
            (self.digits["second"] < 0) & (digits == 4) & (named_first | (padded & np.isin(self.mark, ["-", "/"])))
        )
        month, day = np.where(monthly, np.where(leads, self.third, self.first), month), np.where(monthly, 1, day)
        valid = (self.numeric | named_first | named_second | monthly) & np.isin(digits, (2, 4)) & (year >= 1000)
        valid &= (month >= 1) & (month <= 12) & (day >= 1) & (day <= 31)
        months = np.where(valid, (year - 1970) * 12 + month - 1, 0).astype(int).astype("datetime64[M]")
        days = months + (np.where(valid, day, 1) - 1).astype(int).astype("timedelta64[D]")
        valid &= days.astype("datetime64[M]") == months
        times = days + np.round(self._seconds() * 1e6).astype("timedelta64[us]")
        return np.where(valid, times, np.datetime64("NaT", "us"))

    def _seconds(self) -> np.ndarray:
        """Since midnight, in UTC if an offset is given."""
        hour, minute, seconds, zone_hour, zone_minute = (
            self._numbers(name, 0) for name in ("hour", "minute", "seconds", "zone_hour", "zone_minute")
        )
        halves, codes = self._distinct("half")
        half = np.array([text[:1] for text in halves], "U1")[codes]
        hour = np.where(half == "", hour, hour % 12 + np.where(half == "p", 12, 0))
        signs, codes = self._distinct("sign")
        offset = np.array([-1 if sign == "-" else 1 for sign in signs], int)[codes] * (60 * zone_hour + zone_minute)
        return 3600 * hour + 60 * (minute - offset) + seconds
