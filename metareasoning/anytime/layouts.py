"""Find a log's runs, times and quality, whether it has a row for each record or a column for each run."""

from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING

from metareasoning.anytime.metrics import measures, quality_among, words
from workbench import Column, Data, InputError, InputFile, read_table
from workbench.reading import fold

if TYPE_CHECKING:
    from metareasoning.anytime.traces_file import TraceReading

MIN_RUNS = 5
_RUNS = ["run id", "run name", "instance", "problem", "seed", "trial", "trial id", "experiment", "trace", "id"]
_CLOCKS = ["seconds", "secs", "time s", "time sec", "time ms", "elapsed", "elapsed s", "elapsed time", "wall time"]
_TIMES = [*_CLOCKS, "runtime", "cpu time", "t", "timestamp", "epoch", "epochs", "step", "iteration", "iter"]
_OF_A_RUN = "quality of "


def read_records(file: InputFile, options: "TraceReading") -> tuple[Data, bool]:
    """With the roles run, time, quality and perhaps monitor, and whether each run had a column."""
    named = [
        Column("run", _RUNS, chosen=next(iter(options.run_column), None), flag="--run-column"),
        Column("time", _TIMES, chosen=options.time_column, flag="--time-column"),
        Column("quality", ["loss", "val loss", "objective"], chosen=options.quality_column, flag="--quality-column"),
        Column("monitor", required=False, chosen=options.monitor_column, flag="--monitor-column"),
    ]
    data = read_table(
        file,
        named,
        given_header=partial(_columns, file.name, named),
        also=options.run_column[1:],
        sheet=options.sheet,
        decimal=options.decimal,
    )
    if "run" in data:
        return data, False
    runs = {role: title for role, title in data.headers.items() if role.startswith(_OF_A_RUN)}
    first, *rest = map(words, runs.values())
    shared = [word for word in first if all(word in own for own in rest)]
    name = options.quality_column or ("_".join(shared) if measures(" ".join(shared)) else "quality")
    data.notes[:] = [note for note in data.notes if _OF_A_RUN not in note]
    data.notes.append(f"{file.name}: took each of {len(runs):,} columns as a run, over '{data.headers['time']}'.")
    data.melt("run", list(runs.values()), quality=list(runs))
    data.headers = {"time": data.headers["time"], "quality": name}
    return data, True


def _columns(source: str, named: Sequence[Column], header: Sequence[str]) -> list[Column]:
    run, time, quality, monitor = named
    taken = {fold(own) for own in (run.chosen, time.chosen, monitor.chosen) if own}
    free = [name for name in header if name and fold(name) not in taken]
    present = set(map(fold, header))
    if present.isdisjoint(map(fold, [time.chosen] if time.chosen else ["time", *_TIMES])):
        return [time]  # which is refused, or in a folder passed over
    if not run.chosen and present.isdisjoint(map(fold, ["run", *_RUNS])):
        others = [name for name in free if fold(name) not in map(fold, ["time", *_TIMES])]
        if len(titles := _run_columns(source, others, quality.chosen)) >= MIN_RUNS:
            if monitor.chosen:
                raise InputError(
                    f"{source} has a column for each run, and --monitor-column needs a row for each record."
                )
            return [time, *(Column(f"{_OF_A_RUN}{title}", chosen=title) for title in titles)]
    chosen = quality.chosen or quality_among(source, free)
    return [run, time, Column("quality", chosen=chosen, flag=quality.flag), monitor]


def _run_columns(source: str, titles: list[str], metric: str | None) -> list[str]:
    """None if the columns are different measures of one run."""
    # Weights & Biases exports "RUN - METRIC", each with a __MIN and a __MAX, and "RUN - _step".
    titles = [title for title in titles if not title.endswith(("__MIN", "__MAX", " - _step"))]
    if titles and all(" - " in title for title in titles):
        metrics = list(dict.fromkeys(title.rpartition(" - ")[2] for title in titles))
        wanted = metric or (metrics[0] if len(metrics) == 1 else quality_among(source, metrics))
        return [title for title in titles if wanted is None or fold(title.rpartition(" - ")[2]) == fold(wanted)]
    titles = [title for title in titles if fold(metric or "") in fold(title)]
    if len(measured := [title for title in titles if measures(title)]) >= MIN_RUNS:
        titles = measured
    kinds = {(*sorted(measures(title)), *sorted({"train", "val", "test"} & set(words(title)))) for title in titles}
    return titles if len(kinds) == 1 else []
