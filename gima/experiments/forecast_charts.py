"""The charts of `gima forecast`. Finishing times are always in minutes, so that any two forecasts can be overlaid."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from gima.experiments.item_charts import short
from gima.forecasts.cycles import CycleForecast
from gima.forecasts.items import ItemForecast
from gima.forecasts.limits import ASKED, NAMED, PERCENTILES, Finishing, Forecast
from gima.forecasts.wording import clock
from workbench import Axis, Band, Bars, Chart, Figure, Layer, Line, Scatter, counted
from workbench.intervals import ENDS

_DRAWN_QUESTIONS, _REACHING_POINTS = 10, 500
_TIME = Axis("Finishing time", "min")


def forecast_charts(forecast: Forecast) -> Iterator[Figure]:
    basis = "" if forecast._about["calibrated"] else " Uncalibrated: this rests on the paper's assumptions."
    yield _finished(forecast, basis)
    if isinstance(forecast, CycleForecast):
        yield _spread(forecast, basis)
    if len({own.preparation for own in forecast._finishing}) > 1 or isinstance(forecast, CycleForecast):
        yield _by_preparation(forecast, basis)
    if isinstance(forecast, ItemForecast):
        yield _reaching(forecast)
        yield from _points_lost(forecast)
        yield _slowest(forecast, "Mean times, with 95% intervals.")
    elif isinstance(forecast, CycleForecast):
        yield _slowest(
            forecast, "Mean times, with 95% intervals. They follow a question's length and place, not its difficulty."
        )


def _label(forecast: Forecast, own: Finishing) -> str:
    if own.preparation:
        return f"After {counted(own.preparation, 'round')}"
    return "No practice" if isinstance(forecast, CycleForecast) else own.method.capitalize()


def _limit(seconds: float | None, height: float) -> list[Layer]:
    return (
        [Line(f"Limit, {clock(seconds)}", [seconds / 60] * 2, [0, height], dashed=True, colour="grey")]
        if seconds
        else []
    )


def _columns(table: dict[str, Any], name: str, scale: float = 1) -> Any:
    return scale * np.array([table[name + end] for end in ENDS], float)


def _finished(forecast: Forecast, basis: str) -> Chart:
    layers: list[Layer] = []
    for own in forecast._finishing:
        minutes, low, high = own.seconds[:, len(NAMED) :] / 60
        known, label = ~np.isnan(minutes), _label(forecast, own)
        minutes, shares = minutes[known], 100 * PERCENTILES[known]
        layers.append(Line(label, minutes, shares))
        if (
            own is forecast._finishing[0] and forecast._about["calibrated"]
        ):  # the interval of a time, read as one of a share
            least = np.interp(minutes, np.maximum.accumulate(high[known]), shares, left=0)
            layers.append(
                Band(label, minutes, least, np.interp(minutes, np.maximum.accumulate(low[known]), shares, right=100))
            )
    y = Axis("Finished", "% of people", low=0, high=100)
    caption = (
        f"One curve for each level of preparation.{basis}" if basis else "The band is the first curve's 95% interval."
    )
    return Chart(
        "finished", "Who has finished by when", _TIME, y, [*layers, *_limit(forecast._limit_s, 100)], caption=caption
    )


def _spread(forecast: CycleForecast, basis: str) -> Chart:
    ends = forecast._percentiles(np.array([0.001, 0.999])) / 60
    edges = np.linspace(ends.min(), ends.max() + 1e-6, 31)
    heights = [100 * np.histogram(own / 60, edges)[0] / len(own) for own in forecast._seconds]
    pairs = zip(forecast._finishing, heights, strict=True)
    layers = [Line(_label(forecast, own), (edges[1:] + edges[:-1]) / 2, height) for own, height in pairs]
    y, caption = Axis("People", "%", low=0), f"In steps of {clock((edges[1] - edges[0]) * 60)}.{basis}"
    marked = [*layers, *_limit(forecast._limit_s, np.max(heights))]
    return Chart("spread", "The spread of finishing times", _TIME, y, marked, caption=caption)


def _by_preparation(forecast: Forecast, basis: str) -> Chart:
    modelled = [own for own in forecast._finishing if own.method == "model"]
    levels, points = [own.preparation for own in modelled], list[Layer]()
    for label, at in {"Half of people": 0, f"{100 * forecast._share:g}% of people": ASKED}.items():
        minutes, low, high = np.array([own.seconds[:, at] for own in modelled]).T / 60
        points += [Scatter(label, levels, minutes, low, high), Line(label, levels, minutes, thin=True)]
    x, y = Axis("Preparation", "rounds", whole=True), Axis("Time needed", "min")
    return Chart("limits", "The limit that people need", x, y, points, caption=f"With 95% intervals.{basis}")


def _reaching(forecast: ItemForecast) -> Chart:
    questions = dict(forecast._tables["questions"].columns)
    order = np.argsort(questions["number"])
    order = order[np.unique(np.linspace(0, len(order) - 1, _REACHING_POINTS).round().astype(int))]
    numbers, (share, low, high) = (
        np.array(questions["number"])[order],
        _columns(questions, "share_reaching", 100)[:, order],
    )
    layers = [Line("Reach it", numbers, share), Band("Reach it", numbers, low, high)]
    x, y = Axis("Question", whole=True), Axis("Reach it", "% of people", high=100)
    caption = f"Within {clock(forecast._limit)}, by the model, with a 95% interval."
    return Chart("reaching", "Who reaches each question", x, y, layers, caption=caption)


def _points_lost(forecast: ItemForecast) -> Iterator[Chart]:
    if forecast._calibration._answers:
        scores = dict(forecast._tables["scores"].columns)
        minutes, (lost, low, high) = np.array(scores["limit_s"]) / 60, _columns(scores, "points_lost")
        layers = [Line("Points lost", minutes, lost), Band("Points lost", minutes, low, high)]
        x, y = Axis("Time limit", "min"), Axis("Mean loss", "points", low=0)
        caption = (
            f"Of {len(forecast._exam.known):,} points, with a 95% interval. Nobody is taken to hurry, skip or guess."
        )
        yield Chart(
            "points_lost", "What a limit costs", x, y, [*layers, *_limit(forecast._limit, high.max())], caption=caption
        )


def _slowest(forecast: Forecast, caption: str) -> Chart:
    slowest = {name: values[:_DRAWN_QUESTIONS] for name, values in forecast._tables["questions"].columns.items()}
    codes = slowest.get("item", slowest["number"])
    labels = [
        f"{number}. {short(text or f'Item {code}')}" if text or str(code) != str(number) else f"Item {number}"
        for number, text, code in zip(slowest["number"], slowest["statement"], codes, strict=True)
    ]
    bars = Bars(
        _label(forecast, forecast._finishing[0]).replace("Measured", "Model"), labels, *_columns(slowest, "mean_s")
    )
    x, y = Axis("Question"), Axis("Mean time", "s")
    return Chart("slowest", "The slowest questions", x, y, [bars], caption=caption, horizontal=True)
