"""The shapes of files that people really bring, put through `init` as a user would."""

import gzip
import json
import resource
import subprocess
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from conftest import FEATQUANT, featquant_command
from large import write_wide
from pyarrow import parquet

import featquant
from featquant import InputError
from featquant.api import plan_study

N = 30
IDS = list(range(1, N + 1))
NAMES = ["Drama", "War", "Science Fiction", "Comedy", "Noir"]
GENRES = [[name for at, name in enumerate(NAMES) if n >> at & 1] for n in IDS]


@pytest.fixture(autouse=True)
def ratings(_in_own_folder):
    random = np.random.default_rng(0)
    pairs = random.permutation(40 * N)[:600]
    frame = pd.DataFrame({"user_id": pairs // N + 1, "item_id": pairs % N + 1, "rating": random.integers(1, 6, 600)})
    frame.to_csv("r.csv", index=False)
    return frame


def drafted(ratings="r.csv", **options):
    featquant.init(ratings, out="s.yaml", force=True, **options)
    return plan_study("s.yaml")


def items_read(name="i.csv", **options):
    table = drafted(items=name, **options).dataset.tables["item"]
    return table.set_axis(table.index.astype(int)).sort_index()


def write_items(**columns):
    pd.DataFrame({"item_id": IDS} | columns).to_csv("i.csv", index=False)


def with_its_cure(*arguments):
    """The message of a failing `init`, after the option that it names has been seen to work."""
    failed = featquant_command("init", *arguments, "-o", "s.yaml", "--force")
    assert failed.returncode == 2
    cure = failed.stderr.partition("as in: ")[2].partition(". The draft")[0].strip().removesuffix(".")
    command = f"{FEATQUANT} init {' '.join(arguments)} -o s.yaml --force {cure}"
    subprocess.run(command, shell=True, check=True, capture_output=True)
    return failed.stderr


@pytest.mark.parametrize(("code", "share"), [(-1, 0.2), (0, 0.5), (99, 0.05)])
def test_a_code_for_unrated_is_asked_about(ratings, code, share):
    ratings.loc[: 600 * share - 1, "rating"] = code
    ratings.to_csv("r.csv", index=False)
    with pytest.raises(InputError, match=f"--unrated {code}.*--unrated none"):
        drafted()
    data = drafted(unrated=[code]).dataset
    assert data.spec.scale == (1, 5) and len(data.ratings) == 600 * (1 - share)
    assert code in drafted(unrated=[]).dataset.spec.scale


@pytest.mark.parametrize("top", [2, 10])
def test_a_scale_that_starts_at_zero_runs_as_it_is(ratings, top):
    ratings.assign(rating=np.arange(600) % (top + 1)).to_csv("r.csv", index=False)
    assert drafted().dataset.spec.scale == (0, top)


def test_a_saved_index_is_the_key_and_two_named_columns_that_fit_are_asked_about():
    items = pd.DataFrame({"rank": IDS[::-1], "price": np.array(IDS) * 100.5}, IDS)
    items.to_csv("i.csv")
    assert items_read().price.tolist() == items.price.tolist()
    items.rename_axis("code").to_csv("i.csv")
    assert "It could be: code, rank" in with_its_cure("r.csv", "--items", "i.csv")


def test_ids_saved_as_floats_in_the_test_file_are_the_same_users(ratings):
    ratings[:500].to_csv("r.csv", index=False)
    ratings[500:].astype(float).to_csv("t.csv", index=False)
    assert [len(drafted(test="t.csv").dataset.tables[owner]) for owner in ("user", "item")] == [40, N]


def test_check_ends_on_test_users_that_are_all_new(ratings, capsys):
    ratings.assign(user_id=ratings.user_id + 100).to_csv("t.csv", index=False)
    featquant.check(featquant.init("r.csv", test="t.csv"))
    printed = capsys.readouterr().out
    assert "100% of fold 1's test rows are of new users" in printed.splitlines()[-1]
    assert "Nothing is wrong" not in printed


def test_one_flat_file_and_three_files_give_the_same_scores(ratings):
    users = pd.DataFrame({"user_id": range(1, 41), "age": np.arange(40) * 7 % 45 + 18})
    items = pd.DataFrame({"item_id": IDS, "genres": ["|".join(each) for each in GENRES]})
    flat = ratings.merge(users, how="left").merge(items, how="left")
    scores = [
        featquant.run(study, folds=1, out=f"out{at}").scores.rmse.tolist()
        for at, study in enumerate([featquant.init(flat), featquant.init(ratings, users=users, items=items)])
    ]
    assert scores[0] == pytest.approx(scores[1])


@pytest.mark.parametrize(
    "spell",
    [str, json.dumps, "|".join, ", ".join, lambda names: str([{"id": len(name), "name": name} for name in names])],
)
def test_lists_give_one_label_each(spell):
    write_items(genres=list(map(spell, GENRES)))
    assert items_read().genres.tolist() == [tuple(sorted(each)) for each in GENRES]


def test_recboles_types_hold():
    rows = [f"{n}\t0.{n} -1.5\t{100 + n % 4} 105\t{n % 12}" for n in IDS]
    Path("x.item").write_text("\n".join(["item_id:token\temb:float_seq\ttags:token_seq\tbrand:token", *rows]))
    assert items_read("x.item").tags[3] == ("103", "105")
    kinds = {name: each.type for name, each in plan_study("s.yaml").study.features.items()}
    assert [kinds[name] for name in ("emb", "tags", "brand")] == ["vector", "labels", "category"]


def test_a_parquet_list_of_floats_is_one_vector():
    pd.DataFrame({"item_id": IDS, "emb": [[n / 7, 1.5, -n] for n in IDS]}).to_parquet("i.parquet")
    study = drafted(items="i.parquet").study
    assert study.feature_sets["all"].features[2:] == ["emb"] and study.features["emb"].type == "vector"


def test_numbers_with_units_and_lists_of_ids():
    write_items(
        runtime=[f"{90 + n} min" for n in IDS],
        inr=[f"₹{n * 299:,}" for n in IDS],
        genre_ids=[",".join(str(10 + len(name)) for name in each) for each in GENRES],
        title=[f"The film number {n} ({1910 + n})" for n in IDS],
    )
    first, tenth = (items_read().loc[n].tolist() for n in (1, 10))
    assert first[:3] == [91, 299, ("15",)] and tenth[:2] == [100, 2990]
    assert items_read().genre_ids[3] == ("13", "15") and first[-1] == 1911


def test_two_different_rows_for_one_item_are_named(caplog, capsys):
    write_items(price=np.array(IDS) * 10)
    Path("i.csv").write_text(Path("i.csv").read_text() + "3,9000\n")
    featquant.check(featquant.init("r.csv", items="i.csv"))
    for said in (caplog.text, capsys.readouterr().out.splitlines()[-1]):
        assert "item_id '3' has different rows on lines 4 and 32" in said


def test_a_year_of_two_digits_is_of_the_last_century_or_asked_about():
    write_items(released=[f"02-Mar-{57 + n}" for n in IDS])
    assert items_read().released[1] == pd.Timestamp("1958-03-02").timestamp()
    write_items(released=[f"02-Mar-{15 + n}" for n in IDS])
    assert "this century or the last" in with_its_cure("r.csv", "--items", "i.csv")


@pytest.mark.parametrize("as_document", [False, True])
def test_compressed_json_is_read_with_its_lists(ratings, as_document):
    records = [{"asin": str(n), "categories": [each], "style": {"size": n % 3}} for n, each in enumerate(GENRES, 1)]
    text = json.dumps(records, indent=1) if as_document else "\n".join(map(json.dumps, records))
    Path("i.json.gz").write_bytes(gzip.compress(text.encode()))
    reviews = ratings.set_axis(["reviewerID", "asin", "overall"], axis=1)
    reviews.to_json("r.json.gz", orient="records", lines=not as_document)
    table = items_read("i.json.gz", ratings="r.json.gz")
    assert table.categories[3] == ("Drama", "War") and "style.size" in table


def test_a_broken_row_names_its_line_and_a_cure_that_init_takes():
    write_items(year=[1950 + n for n in IDS], price=IDS)
    Path("i.csv").write_text(Path("i.csv").read_text().replace("\n7,1957,", "\n7,19\n57,"))
    assert "line 8" in with_its_cure("r.csv", "--items", "i.csv")


def test_a_stray_quote_swallows_no_row():
    titles = {5: '"Film', 20: 'A film of 12"'}
    rows = [f"{n}\t{titles.get(n, 'Film')}\t{1950 + n}" for n in IDS]
    Path("i.txt").write_text("\n".join(["item_id\ttitle\tyear", *rows]))
    assert "line 6" in with_its_cure("r.csv", "--items", "i.txt")
    assert plan_study("s.yaml").dataset.tables["item"].year.count() == N


def test_quotes_escaped_by_a_backslash_can_be_told_to_init():
    places = {9: 'n/a\\"; town'}
    rows = [f'"{n}";"{places.get(n, n % 2)}";"{1950 + n}"' for n in IDS]
    Path("i.csv").write_text("\n".join(['"item_id";"place";"year"', *rows]))
    assert "escape" in with_its_cure("r.csv", "--items", "i.csv")
    assert plan_study("s.yaml").dataset.tables["item"].year.count() == N


def test_a_matrix_and_a_long_table_of_features_are_named(ratings):
    ratings.pivot(index="user_id", columns="item_id", values="rating").to_csv("matrix.csv")
    with pytest.raises(InputError, match="looks like a matrix"):
        drafted("matrix.csv")
    pd.DataFrame({"id": IDS, "genre": "Drama", "year": IDS}).melt("id", var_name="feature").to_csv("i.csv", index=False)
    with pytest.raises(InputError, match="long layout"):
        items_read()


def test_long_ids_beside_a_null_stay_apart(ratings):
    ratings.assign(item_id=ratings.item_id + 10**18).to_parquet("r.parquet")
    items = {"item_id": [*(n + 10**18 for n in IDS), None], "price": [n * 1.5 for n in [*IDS, 0]]}
    parquet.write_table(pa.table(items), "i.parquet")
    assert items_read("i.parquet", ratings="r.parquet").price.tolist() == items["price"][:N]


def test_a_workbook_with_an_error_booleans_and_further_sheets(capsys):
    items = pd.DataFrame({"item_id": IDS, "price": ["#DIV/0!", *(n * 1.5 for n in IDS[1:])], "new": [True, False] * 15})
    with pd.ExcelWriter("i.xlsx") as book:
        pd.DataFrame({"Read me": ["The data is on the next sheet"]}).to_excel(book, sheet_name="Notes", index=False)
        items.to_excel(book, sheet_name="Data", index=False)
    assert "sheet=Data" in with_its_cure("r.csv", "--items", "i.xlsx")
    table = items_read("i.xlsx", settings=["items:sheet=Data"])
    assert table.price.isna().sum() == 1 and table.price[2] == 3 and table.new.astype(float).sum() == 15
    assert "Sheets not read: Notes" in capsys.readouterr().out


def test_the_encoding_that_was_taken_is_named(caplog):
    pd.DataFrame({"item_id": IDS, "kind": ["драма", "мюзикл"] * 15}).to_csv("i.csv", index=False, encoding="cp1251")
    items_read()
    assert "was read as windows-1252" in caplog.text
    assert items_read(settings=["items:encoding=cp1251"]).kind[1] == "драма"


def test_flags_are_one_feature_codes_are_categories_and_an_account_number_is_none():
    flags = {f"genre_{letter}": [int(n % 10 == at) for n in IDS] for at, letter in enumerate("abcdefghij")}
    write_items(weather=[n % 5 + 1 for n in IDS], account_number=[4_000_000 + 977 * n for n in IDS], **flags)
    study = drafted(items="i.csv").study
    kinds = {name: study.features[name].type for name in study.feature_sets["all"].features[2:]}
    assert kinds == {"weather": "category", "genre": "labels"}


def test_python_takes_arrow_tables_and_numpy_numbers_and_names_a_class_without_a_file(ratings):
    study = featquant.init(pa.Table.from_pandas(ratings))
    assert featquant.run(study, algorithms="mean", folds=np.int64(1)).scores.status.tolist() == ["ok"]
    for target in (type("Mine", (), {"__module__": "__main__"}), "__main__.Mine"):
        with pytest.raises(InputError, match="file"):
            featquant.run(study | {"algorithms": [{"name": "mine", "class": target}]}, folds=1)


@pytest.mark.parametrize("name", ["bomb.csv.gz", "bomb.zip"])
def test_a_small_file_that_unpacks_to_gigabytes_is_refused_in_little_memory(name):
    block = b"1,2,3\n" * 2**20
    if name.endswith(".gz"):
        Path(name).write_bytes(gzip.compress(block) * 700)
    else:
        with zipfile.ZipFile(name, "w", zipfile.ZIP_DEFLATED) as archive:
            archive.writestr("r.csv", block * 30)
    result = subprocess.run(
        [FEATQUANT, "init", name, "-o", "s.yaml"],
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_AS, (3 * 10**9, 3 * 10**9)),
        capture_output=True,
        text=True,
        check=False,
    )
    assert result.returncode == 2 and "unpacks to more than the limit" in result.stderr


def test_three_hundred_columns_bring_no_warning():
    write_wide(Path(), 6000)
    drafting = featquant_command("init", "ratings.csv", "--users", "users.csv", "--items", "items.csv", "-o", "s.yaml")
    plan = featquant_command("ablate", "s.yaml", "--dry-run")
    assert drafting.stderr == plan.stderr == "" and "GB" in plan.stdout


def test_spellings_of_one_value_are_merged_and_codes_are_not():
    studios = ["Müller AG", "Pixel"] * 13 + ["Mu\u0308ller AG", "Müller\u00a0AG", "PIXEL.", "\uff30ixel"]
    write_items(studio=studios, genres=["Drama|War", "Noir"] * 14 + ["drama|War", "War"], code=["a", "A", "x1"] * 10)
    table = items_read()
    assert set(table.studio) == {"Müller AG", "Pixel"} and table.genres[29] == ("Drama", "War")
    assert set(table.code) == {"a", "A", "x1"}
