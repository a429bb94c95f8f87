"""The command line. Each command imports what it needs when called, so that --help is instant."""

import logging
import signal
import sys
from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from featquant.errors import InputError

app = typer.Typer(
    help="Which side features make a recommender better, and by how much?",
    epilog="Exit status: 0 nothing failed, 1 a cell failed, 2 bad input.",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
)
Config = Annotated[str, typer.Argument(help="A study's YAML file, or the name of one that ships, such as paper.")]


def _show_version(is_asked: bool) -> None:
    if is_asked:
        from importlib import metadata

        print(f"featquant {metadata.version('featquant')}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[bool, typer.Option("--version", callback=_show_version, help="Show the version.")] = False,
) -> None:
    pass


@app.command()
def init(
    ratings: Annotated[Path, typer.Argument(help="A file with one rating, click or purchase a row.")],
    out: Annotated[Path, typer.Option("--out", "-o", metavar="CONFIG", help="The study to write.")],
    users: Annotated[list[Path] | None, typer.Option(metavar="FILE", help="A table of users; may repeat.")] = None,
    items: Annotated[list[Path] | None, typer.Option(metavar="FILE", help="A table of items; may repeat.")] = None,
    test: Annotated[Path | None, typer.Option(metavar="FILE", help="Test ratings, in place of five folds.")] = None,
    user: Annotated[str | None, typer.Option(metavar="COLUMN", help="The user's column: name or number.")] = None,
    item: Annotated[str | None, typer.Option(metavar="COLUMN", help="The item's column.")] = None,
    rating: Annotated[str | None, typer.Option(metavar="COLUMN", help="The rating's column.")] = None,
    count: Annotated[str | None, typer.Option(metavar="COLUMN", help="How often an item was chosen.")] = None,
    interactions: Annotated[bool, typer.Option("--interactions", help="The rows have no rating.")] = False,
    liked_from: Annotated[float | None, typer.Option(help="Take ratings of at least this as interactions.")] = None,
    day_first: Annotated[bool | None, typer.Option("--day-first/--month-first", help="How to read 01/02/2024.")] = None,
    decimal: Annotated[
        str | None, typer.Option(metavar="MARK", help="The decimal mark, where 1,234 is unclear.")
    ] = None,
    unrated: Annotated[
        list[str] | None, typer.Option(metavar="VALUE", help="A value that means 'not rated', or none; may repeat.")
    ] = None,
    settings: Annotated[
        list[str] | None,
        typer.Option(
            "--set", metavar="TABLE:KEY=VALUE", help="A key of a table, as items:encoding=cp1251; may repeat."
        ),
    ] = None,
    force: Annotated[bool, typer.Option("--force", help="Replace CONFIG if it exists.")] = False,
) -> None:
    """Draft a study of your own data, with the feature sets ids and all."""
    from featquant.commands import drafting

    drafting.init(
        ratings,
        users=users,
        items=items,
        test=test,
        out=out,
        user=user,
        item=item,
        rating=rating,
        count=count,
        interactions=interactions,
        liked_from=liked_from,
        day_first=day_first,
        decimal=decimal,
        unrated=[] if unrated == ["none"] else unrated,
        settings=settings or (),
        force=force,
    )
    print(f"Wrote {out}. Next: `featquant check {out}`, then `featquant ablate {out}`.")


@app.command(help="Run the cells of a study that are missing or changed, and write its report.")
@app.command("ablate", help="Add each feature to the ids and drop each from the whole, and say which to keep.")
@app.command("curve", help="Measure the metric against the number of features, and against each feature's coverage.")
def run(
    context: typer.Context,
    config: Config,
    algorithms: Annotated[
        str | None, typer.Option(metavar="A,B", help="Run only these; any of the catalogue's will do.")
    ] = None,
    feature_sets: Annotated[
        str | None, typer.Option(metavar="X,Y", help="Run only these sets; for ablate and curve, the whole.")
    ] = None,
    folds: Annotated[str | None, typer.Option(metavar="1,2", help="Run only these folds.")] = None,
    budget: Annotated[str, typer.Option(help="standard, or paper for Table 1's trials and hours.")] = "standard",
    seed: Annotated[int | None, typer.Option(help="Replace the split's seed.")] = None,
    top_n: Annotated[str | None, typer.Option(metavar="10,100", help="Also judge top-N lists this long.")] = None,
    jobs: Annotated[int | None, typer.Option(help="Cells to run at once. By default, one a core.")] = None,
    scheduler: Annotated[str | None, typer.Option(metavar="ADDRESS", help="Run on this Dask cluster.")] = None,
    out: Annotated[Path | None, typer.Option(help="The results folder. By default, results/STUDY.")] = None,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Print the plan and its estimated time and memory.")
    ] = False,
    placebo: Annotated[bool, typer.Option("--placebo", help="ablate: compare only with a shuffled copy.")] = False,
    splits: Annotated[
        str | None,
        typer.Option(metavar="S,T", help="ablate: among k-fold, new-users, new-items, time and new-context."),
    ] = None,
    require_all: Annotated[bool, typer.Option("--require-all", help="Treat a skipped cell as failed.")] = False,
) -> None:
    from featquant import api
    from featquant.report.terminal import print_results

    command = getattr(api, str(context.info_name))
    if context.info_name == "ablate":
        command = partial(command, placebo=placebo, splits=_split(splits))
    elif placebo or splits:
        raise InputError("--placebo and --splits go with ablate.")
    results = command(
        config,
        algorithms=_split(algorithms),
        feature_sets=_split(feature_sets),
        folds=_numbers("--folds", folds),
        top_n=_numbers("--top-n", top_n),
        budget=budget,
        seed=seed,
        jobs=jobs,
        scheduler=scheduler,
        out=out,
        dry_run=dry_run,
        require_all=require_all,
    )
    if results:
        print_results(results.analysis)
        print(f"Report: {results.folder / 'report.html'}")
        raise typer.Exit(0 if results.ok else 1)


@app.command()
def report(folder: Annotated[Path, typer.Argument(metavar="DIR", help="A results folder.")]) -> None:
    """Write the tables, figures and page from stored predictions. Trains nothing."""
    from featquant import api

    api.load_results(folder).write_report()
    print(f"Report: {folder / 'report.html'}")


@app.command()
def compare(
    folders: Annotated[list[Path], typer.Argument(metavar="DIR DIR...", help="Two or more results folders.")],
    out: Annotated[Path, typer.Option(help="The folder to write to.")],
) -> None:
    """Set results side by side: other seeds, budgets, splits or data sets."""
    from featquant import api

    print(*api.compare(folders, out).findings(), f"Report: {out / 'report.html'}", sep="\n")


@app.command()
def share(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="A results folder.")],
    out: Annotated[Path, typer.Option(help="A new folder.")],
    with_values: Annotated[bool, typer.Option("--with-values", help="Keep what each feature's values do.")] = False,
) -> None:
    """Write the report again without ratings, ids, logs or paths, to pass it on."""
    from featquant import api

    api.share(folder, out, with_values)
    print(f"Report: {out / 'report.html'}")


@app.command()
def survey(
    data: Annotated[str | None, typer.Option(metavar="A,B", help="Only these data sets.")] = None,
    out: Annotated[Path, typer.Option(help="The folder to write to.")] = Path("results/survey"),
    jobs: Annotated[int | None, typer.Option(help="Cells to run at once. By default, one a core.")] = None,
) -> None:
    """Ablate ten public data sets and compare them. A missing one is skipped."""
    from featquant import api

    compared = api.survey(_split(data), out, jobs)
    print(*compared.findings(), f"Report: {out / 'report.html'}", sep="\n")
    raise typer.Exit(0 if compared.ok else 1)


@app.command()
def features(
    config: Config,
    feature_set: Annotated[str, typer.Option(help="The feature set's name.")],
    fold: Annotated[int, typer.Option(help="The fold, counted from 1.")],
    out: Annotated[Path, typer.Option(help="The folder to write to.")],
) -> None:
    """Write one fold's encoded features as train.parquet and test.parquet."""
    from featquant import api

    api.export_features(config, feature_set, fold, out)
    print(f"Wrote {out / 'train.parquet'} and {out / 'test.parquet'}")


@app.command()
def check(config: Config) -> None:
    """Say what was read, joined and dropped. Trains nothing."""
    from featquant import api

    api.check(config)


@app.command()
def schema() -> None:
    """Print the JSON Schema of a study, for editors."""
    from featquant.study.json_schema import study_schema

    print(study_schema())


@app.command("list")
def list_catalogue() -> None:
    """List algorithms, data sets and studies, and what is missing to run each."""
    from featquant.commands import listing

    print(*listing.list_catalogue(), sep="\n")


def _split(names: str | None) -> list[str] | None:
    return None if names is None else [name.strip() for name in names.split(",") if name.strip()]


def _numbers(option: str, text: str | None) -> list[int] | None:
    if (parts := _split(text)) is None:
        return None
    if not all(part.isdecimal() for part in parts):
        raise InputError(f"{option} takes numbers such as 1,2, not '{text}'.")
    return list(map(int, parts))


class _Messages(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        # Looked up each time: a progress bar replaces sys.stderr to keep lines above itself.
        print(("Warning: " if record.levelno >= logging.WARNING else "") + record.getMessage(), file=sys.stderr)


def main() -> None:
    # A name that the terminal cannot show must not end the run.
    sys.stdout.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]
    log = logging.getLogger("featquant")
    log.addHandler(_Messages())
    log.setLevel(logging.INFO)
    log.propagate = False
    signal.signal(signal.SIGTERM, lambda number, _frame: sys.exit(128 + number))
    try:
        app()
    except (InputError, OSError) as error:
        print(f"Error: {error}", file=sys.stderr)
        sys.exit(2)
    except MemoryError:
        print("Error: the data does not fit in the memory that this process may use.", file=sys.stderr)
        sys.exit(2)
