"""Files as people save them give the same data as a clean one, or a message that names the cause."""

import bz2
import gzip
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from featquant import InputError
from featquant.config import catalogue
from featquant.config.dataset import DataSpec, Table
from featquant.data.dataset import load_dataset
from featquant.data.reading import Source
from featquant.data.values import AmbiguousError, parse_dates, parse_numbers

CLEAN = "user,item,rating,place\n007,a1,4.5,café crème\n7,b2,0,home\n007,b2,3,\n"
FRAME = pd.DataFrame(
    {
        "user": ["007", "7", "007"],
        "item": ["a1", "b2", "b2"],
        "rating": [4.5, 0, 3],
        "place": ["café crème", "home", None],
    }
)
VARIANTS = {
    "clean": CLEAN.encode(),
    "byte-order mark": CLEAN.encode("utf-8-sig"),
    "CRLF": CLEAN.replace("\n", "\r\n").encode(),
    "CR": CLEAN.replace("\n", "\r").encode(),
    "Windows-1252": CLEAN.encode("cp1252"),
    "UTF-16 with tabs": CLEAN.replace(",", "\t").encode("utf-16"),
    "bars": CLEAN.replace(",", "|").encode(),
    "double colons": CLEAN.replace(",", "::").encode(),
    "semicolons and decimal commas": CLEAN.replace(",", ";").replace("4.5", "4,5").encode(),
    "title": f'"Our ratings", "as of" today\n\n{CLEAN}'.encode(),
    "empty rows": CLEAN.replace("\n", "\n\n,,,\n").encode(),
    "header case": CLEAN.replace("user,item,rating", "USER, Item ,Rating").encode(),
    "trailing separators": CLEAN.replace("\n", ",\n").encode(),
    "RecBole": CLEAN.replace("user,item,rating", "user:token,item:token,rating:float").replace(",", "\t").encode(),
}


def load(ratings=None, **more):
    table = {"path": "r.csv", "scale": [0, 5]} | (ratings or {})
    return load_dataset(DataSpec.model_validate({"ratings": table} | more), Path())


def assert_clean(path):
    data = load({"path": path, "columns": {"place": "text"}})
    assert data.tables["user"].index[data.users].tolist() == ["007", "7", "007"]
    assert data.tables["item"].index[data.items].tolist() == ["a1", "b2", "b2"]
    assert data.ratings.tolist() == [4.5, 0, 3]
    assert data.column("place").tolist() == ["café crème", "home", None]


@pytest.mark.parametrize("variant", VARIANTS)
def test_ways_of_saving_text(variant):
    Path("r.csv").write_bytes(VARIANTS[variant])
    assert_clean("r.csv")


def test_rare_characters_do_not_make_utf_8_look_like_another_encoding():
    Path("r.csv").write_text("user,item,rating,x\n" + "1,1,1,40.5\n" * 30 + "1,1,1,\u221240.5\n", encoding="utf-8")
    assert load({"columns": {"x": "number"}}).column("x")[-1] == -40.5


def test_other_containers():
    Path("r.csv.gz").write_bytes(gzip.compress(CLEAN.encode()))
    Path("r.csv.bz2").write_bytes(bz2.compress(CLEAN.encode()))
    with zipfile.ZipFile("r.zip", "w") as archive:
        archive.writestr("r.csv", CLEAN)
    FRAME.to_parquet("r.parquet")
    FRAME.to_excel("r.xlsx", index=False, startrow=2)
    for path in ("r.csv.gz", "r.csv.bz2", "r.zip", "r.parquet", "r.xlsx", FRAME, FRAME.set_index(["user", "item"])):
        assert_clean(path)


@pytest.mark.parametrize("name", ["r.csv.gz", "r.zip", "r.parquet", "r.xlsx"])
def test_a_damaged_container_is_named(name):
    Path(name).write_bytes(gzip.compress(CLEAN.encode())[:30])
    with pytest.raises(InputError, match=name):
        load({"path": name})


@pytest.mark.parametrize(
    ("text", "keys", "message"),
    [
        (CLEAN.replace(",", ";"), {"separator": ","}, "given as ',', but seems to be ';'"),
        ("1\t2\t3\n", {"separator": ",", "header": ["user", "item", "rating"]}, r"but seems to be '\\t'"),
        ("1,2,3\n4,5,3\n", {}, "no header, name its columns"),
        (CLEAN.replace("4.5", "good"), {}, "line 2: rating 'good' is not a number"),
        (CLEAN.replace("4.5", ""), {}, "line 2: .*'unrated'"),
        (CLEAN.replace("4.5", "45"), {}, "line 2: rating '45' is outside the scale 0-5"),
        (CLEAN.replace("\n7,", "\n,"), {}, "line 3: user '' is missing"),
        (CLEAN.replace("home", "at,home"), {}, "line 3: 5 fields where 4"),
        (CLEAN.replace("home", '"home'), {}, "Check its quotes"),
        ("user,item,rating\n", {}, "has no rows"),
        ("user,item,rating,Rating\n1,1,1,2\n", {}, "two columns are named"),
    ],
)
def test_what_cannot_be_read_names_its_cause(text, keys, message):
    Path("r.csv").write_text(text)
    with pytest.raises(InputError, match=message):
        load(keys)


def test_gaps_in_a_numeric_column():
    Path("r.csv").write_text("user,item,rating,age\n1,1,1,-\n1,2,1,-3\n1,3,1,NA\n1,4,1,0\n1,5,1,239\n1,6,,1\n")
    data = load({"unrated": [""], "columns": {"age": {"type": "number", "missing": [0], "range": [-5, 100]}}})
    np.testing.assert_array_equal(data.column("age"), [np.nan, -3, np.nan, np.nan, np.nan])
    assert data.unrated == 1


@given(st.lists(st.floats(allow_nan=False, allow_infinity=False), min_size=1, max_size=5), st.sampled_from(".,"))
def test_numbers_come_back_exactly(numbers, mark):
    texts = pd.Series([repr(number).replace(".", mark) for number in [*numbers, 0.5]])
    assert parse_numbers(texts, None).tolist() == [*numbers, 0.5]


@pytest.mark.parametrize(
    ("texts", "numbers"),
    [
        (["1,234.5", "2"], [1234.5, 2]),
        (["1.234,5", "2"], [1234.5, 2]),
        (["1,234", "0,5"], [1.234, 0.5]),
        (["1.234"], [1.234]),
        (["$1,200.50", "(3)", "4-", "\u22125", "6 %"], [1200.5, -3, -4, -5, 6]),
    ],
)
def test_thousands_separators(texts, numbers):
    assert parse_numbers(pd.Series(texts), None).tolist() == numbers


@pytest.mark.parametrize(
    "texts",
    [
        ["1706745600", "1707782400"],
        ["1706745600000", "1707782400000"],
        ["2024-02-01", "2024-02-13T01:00:00+01:00"],
        ["45323", "45335"],
        ["20240201", "20240213"],
        ["2024/02/01", "2024/02/13"],
        ["01/02/2024", "13/02/2024"],
        ["2/1/24 0:00", "2/13/24 0:00"],
        ["01.02.2024", "13.02.2024"],
        ["01-Feb-2024", "February 13, 2024"],
    ],
)
def test_spellings_of_a_date(texts):
    assert parse_dates(pd.Series(texts), None, None).tolist() == [1706745600, 1707782400]


def test_ambiguous_values_are_never_guessed():
    with pytest.raises(AmbiguousError, match="'decimal'"):
        parse_numbers(pd.Series(["1,234", "5"]), None)
    for texts in (["01/02/2024"], ["13/02/2024", "02/13/2024"]):
        with pytest.raises(AmbiguousError, match="'day_first'"):
            parse_dates(pd.Series(texts), None, None)
    assert parse_dates(pd.Series(["01/02/2024", "02/13/2024"]), None, True).fillna(0).tolist() == [1706745600, 0]


PUBLISHED_LAYOUTS = {
    "ml-1m": {
        "ratings.dat": "1::2::5::978300760\n",
        "users.dat": "1::F::1::10::01234-5678\n",
        "movies.dat": "2::Été: A Film (1995)::Children's|Comedy\n",
    },
    "ml-latest-small": {
        "ratings.csv": "userId,movieId,rating,timestamp\n1,2,5.0,978300760\n",
        "movies.csv": 'movieId,title,genres\n2,"Film, A (1995)",(no genres listed)\n',
        "tags.csv": "userId,movieId,tag,timestamp\n1,2,slow,1\n3,2,long,1\n",
    },
    "book-crossing": {
        "BX-Book-Ratings.csv": '"User-ID";"ISBN";"Book-Rating"\n"1";"00X";"5"\n"1";"01X";"0"\n',
        "BX-Users.csv": '"User-ID";"Location";"Age"\n"1";"köln, germany";NULL\n',
        "BX-Books.csv": '"ISBN";"Book-Title";"Book-Author";"Year-Of-Publication";"Publisher"\n'
        '"00X";"A \\"Title\\"; More";"Someone";"0";"One &amp; Two"\n',
    },
}


@pytest.mark.parametrize(
    ("name", "column", "value"),
    [
        ("ml-1m", "title", "Été: A Film (1995)"),
        ("ml-latest-small", "tags", ("long", "slow")),
        ("book-crossing", "title", 'A "Title"; More'),
    ],
)
def test_catalogue_entries_read_their_publishers_layout(monkeypatch, name, column, value):
    monkeypatch.delenv("FEATQUANT_DATA", raising=False)
    Path(name).mkdir()
    for file, text in PUBLISHED_LAYOUTS[name].items():
        Path(name, file).write_text(text, encoding="latin-1")
    data = load_dataset(catalogue.dataset(name), Path())
    assert (data.ratings.tolist(), data.column(column)[0]) == ([5], value)


@given(st.lists(st.sampled_from(["plain", "break", "short", "long", "empty", "spaces"]), max_size=12), st.booleans())
def test_each_row_keeps_its_line_whatever_stands_above_it(kinds, ends_in_separator):
    texts = {"plain": "a,b", "break": 'a,"b\nc"', "short": "a", "long": "a,b,c,d", "empty": "", "spaces": "  "}
    text, expected = "line,x,y\n", []
    for kind in ["plain", *kinds]:
        line = text.count("\n") + 1
        expected += [line] if kind in ("plain", "break") else []
        end = "," if ends_in_separator and kind != "short" else ""
        text += f"{texts[kind]}\n" if kind in ("empty", "spaces") else f"{line},{texts[kind]}{end}\n"
    Path("r.csv").write_text(text)
    rows = Source(Table(path="r.csv", separator=",", skip_broken=True), Path("r.csv")).read(["line", "x", "y"])
    assert rows.index.tolist() == rows.line.astype(int).tolist() == expected
