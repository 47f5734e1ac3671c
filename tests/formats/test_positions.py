from datetime import date

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from plda_cli.core.errors import PldaError
from plda_cli.formats.positions import in_order, positions_of

DAYS = [
    *[
        "%Y-%m-%d",
        "%Y/%m/%d",
        "%Y%m%d",
        "%d/%m/%Y",
        "%m/%d/%Y",
        "%d.%m.%Y",
        "%d-%b-%y",
        "%m/%d/%y",
        "%d/%m/%y",
    ],
    *["%B %d, %Y", "%dth of %B %Y", "%b. %d %Y", "%Y年%m月%d日", "%Y %b %d", "%A, %d %B %Y at 9:30 am"],
    *["%Y-%m-%dT23:59:01.123Z", "%Y-%m-%d 08:00:00+01:00", "%m/%d/%Y 1:05:00 PM", "%Y-%m-%d 08:00:00 UTC"],
    *["%a, %d %b %Y 10:00:00 GMT", "%a %b %d 20:19:24 +0000 %Y", "%Y-%m-%d 08:00:00+00"],
]
MONTHS = [
    "%Y-%m",
    "%Y/%m",
    "%Y%m",
    "%y%m",
    "%m/%Y",
    "%m.%Y",
    "%Y.%m",
    "%b %Y",
    "%B %Y",
    "%b-%y",
    "%YM%m",
    "%Y%m.0",
]


@pytest.mark.parametrize("form", DAYS + MONTHS)
@given(st.lists(st.dates(date(1970, 1, 1), date(2060, 1, 1)), max_size=3))
def test_dates_as_people_write_them(form, days):
    days = [date(2023, 12, 25), date(2024, 1, 1), *days]
    found = positions_of([f"{day:{form}}" for day in days])
    if form in DAYS:
        expected = [day.year + (day - date(day.year, 1, 1)).days / 365.25 for day in days]
    else:
        expected = [day.year + (day.month - 0.5) / 12 for day in days]
    assert found.are_dates and found.values == pytest.approx(expected, abs=0.004)


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        ("2001|2012| 2003 |2004.0", [2001, 2012, 2003, 2004]),
        ("-1.5|1e3|−2|NA||n/a", [-1.5, 1000, -2, np.nan, np.nan, np.nan]),
        ("1,5|2|3,125", [1.5, 2, 3.125]),
        ("1,500|2|3,125,000.5", [1500, 2, 3125000.5]),
        ("2020Q1|Q4 2020|2021-H2", [2020.125, 2020.875, 2021.75]),
        ("1990s|2000s", [1990.5, 2000.5]),
        ("2019|2020-07|Sept 2021", [2019.5, 2020 + 6.5 / 12, 2021 + 8.5 / 12]),
        ("01/01/2022|01/03/2023", [2022 + 0.5 / 365, 2023 + 59.5 / 365]),
        ("1/1/2022|3/1/2023", [2022 + 0.5 / 365, 2023 + 59.5 / 365]),
    ],
)
def test_numbers_and_parts_of_years(cells, expected):
    assert positions_of(cells.split("|")).values == pytest.approx(expected, abs=1e-9, nan_ok=True)


@pytest.mark.parametrize(
    ("cells", "cause"),
    [
        ("03/04/2020|05/06/2020", "day or the month"),
        ("01/02/2020|01/03/2020", "day or the month"),
        ("13/04/2020|05/26/2020", "05/26/2020"),
        ("2020-02-30|2020-03-01", "2020-02-30"),
        ("1|2|inf", "inf"),
        ("1.5|2|about 3", "about 3"),
        ("March|April", "March"),
        ("2020Q5", "2020Q5"),
    ],
)
def test_what_is_in_doubt_is_refused(cells, cause):
    with pytest.raises(PldaError, match=cause):
        positions_of(cells.split("|"), "when")


@given(st.lists(st.text("0129²٣-/., :qTmar", max_size=10), max_size=4))
def test_any_cells_can_be_put_in_order(cells):
    assert sorted(in_order(cells)) == list(range(len(cells)))


def test_numbers_are_in_order_of_value_and_other_names_of_spelling():
    assert in_order(["10", "9", ""]) == [2, 1, 0]
    assert in_order(["10", "9", "a"]) == [0, 1, 2]
