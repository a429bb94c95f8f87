from pathlib import Path

import pandas as pd
import pytest
from test_reading import load

from featquant import InputError


def joined(text, columns, users=("7", "8", "9"), **keys):
    Path("r.csv").write_text("user,item,rating\n" + "".join(f"{user},1,3\n" for user in users))
    Path("u.csv").write_text(text)
    data = load(users={"path": "u.csv", "key": "id", "columns": columns} | keys)
    assert len(data.ratings) == len(users)
    return {
        name: [None if pd.isna(value) is True else value for value in data.column(name).tolist()] for name in columns
    }


def test_integer_ids_in_one_table_match_text_ids_in_another():
    ratings = pd.DataFrame({"user": [7, 8], "item": 1, "rating": 3})
    users = pd.DataFrame({"id": ["8", "7"], "age": [80, 70]})
    for each in (ratings, ratings.astype(float)):
        data = load({"path": each}, users={"path": users, "key": "id", "columns": {"age": "number"}})
        assert data.column("age").tolist() == [70, 80]


def test_ids_are_opaque():
    assert joined("id,age\n007,1\n7,2\n", {"age": "number"}, ["7", "007", "07"]) == {"age": [2, 1, None]}


def test_ids_that_lost_their_zeros_are_neither_matched_nor_dropped_in_silence():
    text, columns, users = "id,age\n7,1\n100,2\n", {"age": "number"}, ["007", "100"]
    with pytest.raises(InputError, match=r"u.csv, line 2: .*nearly matches '007'.*integer: true"):
        joined(text, columns, users)
    assert joined(text, columns, users, match={"integer": True}) == {"age": [1, 2]}
    assert joined(text, columns, users, match={"pad": 3}) == {"age": [1, 2]}
    assert joined(text, columns, users, match={}) == {"age": [None, 2]}


def test_a_key_that_matches_nothing_is_an_error():
    with pytest.raises(InputError, match="no id matches"):
        joined("id,age\nx,1\n", {"age": "number"})


def test_one_to_many_tables_are_folded():
    text = "id,food,price\n7,rice,1\n7,beans,3\n8,rice,\n7,rice,8\n"
    with pytest.raises(InputError, match=r"line 3: id '7' has an earlier row with another food.*'aggregate'"):
        joined(text, {"food": "text"})
    columns = {name: {"type": "number", "from": "price", "aggregate": name} for name in ("mean", "max", "sum")}
    columns |= {name: {"type": "text", "from": "food", "aggregate": name} for name in ("list", "count", "join")}
    assert joined(text, columns) == {
        "mean": [4, None, None],
        "max": [8, None, None],
        "sum": [12, None, None],
        "list": [("beans", "rice"), ("rice",), None],
        "count": [3, 1, 0],
        "join": ["rice beans rice", "rice", None],
    }


def test_identical_rows_need_no_aggregate():
    assert joined("id,age\n7,1\n7,1\n8,2\n", {"age": "number"}) == {"age": [1, 2, None]}


def test_a_ragged_row_keeps_only_its_trusted_fields():
    text, columns = "id\tzip\tname\n7\t1\tA\t\n8\t2\tB &amp\t C\t\n", {"zip": "text", "name": "text"}
    assert joined(text, columns, trust_first=2) == {"zip": ["1", "2", None], "name": ["A", None, None]}


def test_lookups_chain_by_normalised_keys():
    Path("r.csv").write_text("user,item,rating,zip\n1,1,3,01234-5678\n2,1,3,99999\n")
    Path("zips.csv").write_text("zip,state\n1234,MA\n")
    Path("states.csv").write_text("code,people\nma,7\n")
    lookups = [
        {
            "path": "zips.csv",
            "key": "zip",
            "join_on": "zip",
            "match": {"pad": 5, "prefix": 5},
            "columns": {"state": "text"},
        },
        {"path": "states.csv", "key": "code", "join_on": "state", "match": {"ignore_case": True}}
        | {"columns": {"people": "number"}},
    ]
    data = load({"columns": {"zip": "text"}}, lookups=lookups)
    assert pd.Series(data.column("people")).fillna(0).tolist() == [7, 0]
    assert [share for *_, share in data.coverage] == [0.5, 0.5]
