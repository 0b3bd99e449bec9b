import io
import zipfile

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from lab.notices import UserError
from lab.reading import limits
from lab.reading.numbers import read_number
from lab.reading.table import Reading
from lab.reading.tables import read_table
from lab.reading.upload import Upload

CLEAN = "town,price,region\nZürich,1234.5,EU\nSão Paulo,20.25,SA\nDenver,,NA\nKöln,7,EU\n"
EXPECTED = pd.DataFrame(
    {
        "town": ["Zürich", "São Paulo", "Denver", "Köln"],
        "price": [1234.5, 20.25, None, 7],
        "region": ["EU", "SA", "NA", "EU"],
    }
)
ARFF = "@relation r\n@attribute town string\n@attribute price real\n@attribute region {EU,SA,NA}\n@data\n"
ARFF += "Zürich,1234.5,EU\n'São Paulo',20.25,SA\n% note\nDenver,?,NA\nKöln,7,EU\n"


def read(data, name="data.csv", **asked):
    return read_table(Upload(name, data.encode() if isinstance(data, str) else data), Reading(**asked))


def saved(write):
    write(file := io.BytesIO())
    return file.getvalue()


SAME_TABLE = {
    "clean": CLEAN,
    "windows": CLEAN.replace("\n", "\r\n").encode("cp1252"),
    "unicode text": CLEAN.replace(",", "\t").encode("utf-16"),
    "european": CLEAN.replace(",", ";").replace(".", ",").replace("1234", "1.234"),
    "hint": "sep=|\n" + CLEAN.replace(",", "|"),
    "title and notes": "Prices in 2020\n\n" + CLEAN + "\nSource: a shop window\n",
    "empty rows and trailing commas": CLEAN.replace("\n", ",\n,,,\n"),
    "header again": CLEAN.replace("Denver", "town,price,region\nDenver"),
    "units": CLEAN.replace("region\n", "region\n,(euros),\n"),
    "fenced, with wide digits": f"```csv\n{CLEAN.replace('20.25', '２０．２５')}```\n",
    "money": CLEAN.replace("1234.5", '"$1,234.50"').replace(",,", ",n/a,"),
    "aligned": "town       price   region\nZürich     1234.5  EU\nSão Paulo  20.25   SA\nDenver     ?       NA\nKöln       7       EU\n",  # noqa: E501
    "arff": ARFF,
    "orange": CLEAN.replace(",", "\t").replace("region\n", "region\ns\tc\td\nmeta\t\tclass\n"),
    "orange as CSV": CLEAN.replace("region\n", 'region\n"s",c,d\nmeta,,class\n'),
    "units with dashes": CLEAN.replace("region\n", "region\n-,€,-\n"),
    "excel": saved(lambda file: EXPECTED.to_excel(file, index=False, startrow=2, startcol=1)),
    "ods": saved(lambda file: EXPECTED.to_excel(file, index=False, engine="odf")),
    "parquet": saved(EXPECTED.to_parquet),
}


@pytest.mark.parametrize("form", SAME_TABLE)
def test_every_way_of_saving_gives_the_same_table(form):
    pd.testing.assert_frame_equal(read(SAME_TABLE[form]).cells, EXPECTED)


def test_aligned_text_from_a_web_page_may_have_no_break_spaces():
    pd.testing.assert_frame_equal(read(SAME_TABLE["aligned"].replace("o P", "o\u00a0P")).cells, EXPECTED)


def test_last_rows_that_are_like_the_others_are_no_footer():
    ratings = "rating,price\ngood,1\naverage,2\npoor,3\naverage,4\n"
    assert read(ratings + "Total,10\n").cells.price.tolist() == [1, 2, 3, 4]
    assert read("text,label\n" + "is this spam,\nor is it not,\n" * 8).cells.text.count() == 16


def test_assumptions_are_reported_and_can_be_overridden():
    table = read("1;2,5\n2;-7\n3;4,5\n")
    assert (table.assumed.separator, table.assumed.decimal, table.assumed.header_row) == (";", ",", 0)
    assert read("1;2,5\n2;-7\n3;4,5\n", header_row=1, missing="-7").cells.iloc[:, 1].isna().tolist() == [True, False]


def test_a_number_that_reads_two_ways_is_named():
    assert "1,234" in read('a,b\n"1,234",x\n"2,500",y\n').notices[-1].text


@pytest.mark.parametrize(
    ("name", "data", "cause"),
    [
        ("a.csv", b" \n", "empty"),
        ("a.csv", b"```\n```\n", "empty"),
        ("a.csv", b"a,b\n", "no rows"),
        ("a.csv", b"a,b,c\n1,2,3\n4,5,6\n7,8", "incomplete"),
        ("a.csv", b'a,b\n1,2\n3,"four\n', "never closed"),
        ("a.csv", b"a,b\n1,x\n2,y,z\n3,x\n4,y\n", "more cells"),
        ("a.csv", b"<html><body>Not found</body></html>", "web page"),
        ("a.xlsx", b"a,b\n1,2\n", "its name says"),
        ("a.xlsx", SAME_TABLE["excel"][:900], "incomplete"),
        ("a.parquet", SAME_TABLE["parquet"][:300], "incomplete"),
    ],
    ids=range(10),
)
def test_a_bad_file_is_refused_with_its_cause(name, data, cause):
    with pytest.raises(UserError, match=cause):
        read(data, name)


def test_sizes_count_after_unpacking():
    with zipfile.ZipFile(file := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("a/1.txt", bytes(3 * 1024**2))
    with pytest.raises(UserError, match="3 MB when unpacked"):
        Upload("a.zip", file.getvalue()).archive(1024**2)
    with pytest.raises(UserError, match="The limit is 5,000"):
        read(",".join(f"c{n}" for n in range(limits.LIMITS["columns"] + 9)) + "\n1,2\n")


@given(
    st.sampled_from(sorted(SAME_TABLE)), st.integers(0, 200), st.integers(0, 20), st.text(',;"\n\t {}@.1a', max_size=6)
)
def test_a_mangled_file_gives_a_table_or_a_refusal(form, start, length, junk):
    data = SAME_TABLE[form] if isinstance(SAME_TABLE[form], bytes) else SAME_TABLE[form].encode()
    try:
        assert read(data[:start] + junk.encode() + data[start + length :]).cells.columns.is_unique
    except UserError as error:
        assert str(error)[-1] in ".?"


@given(st.floats(-1e9, 1e9))
def test_a_number_survives_both_spellings(value):
    english = f"{value:,.3f}"
    assert read_number(english) == read_number(english.translate(str.maketrans(",.", ".,")), ",") == round(value, 3)
