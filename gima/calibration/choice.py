"""Calibrate with whichever model suits the file, and take back a calibration of any kind."""

from collections.abc import Mapping
from typing import Any, Literal

from gima.calibration.cycles.fitted import Calibration
from gima.calibration.cycles.report import TimesFit, fit_cycles
from gima.calibration.items.calibration import ItemCalibration
from gima.calibration.items.fitting import fit_items
from gima.calibration.items.report import ItemsFit
from gima.calibration.responses import Responses
from gima.calibration.totals import TotalsCalibration, TotalsFit
from gima.files.times import read_times
from gima.files.totals import Totals
from gima.model.influence import REFITTED, Influence
from workbench import InputError
from workbench.reading import Source

AnyCalibration = Calibration | ItemCalibration | TotalsCalibration


def calibrate(
    source: Source,
    *,
    model: Literal["items", "cycles"] | None = None,
    screen: bool = True,
    refine: bool = True,
    influence: Influence = REFITTED,
    seed: int = 1,
    threads: int | None = None,
    **reading: Any,
) -> TimesFit | ItemsFit | TotalsFit:
    """Fit a file or frame of times, with the same result as `gima calibrate --model`. `reading` takes its flags.

    With no `model`, a file that the cycle model can take gets that one, since programs rely on what it returns.
    """
    if influence is not REFITTED and model == "items":
        raise InputError("influence is for the cycle model. Leave it out, or give model='cycles'.")
    model = model or ("cycles" if influence is not REFITTED else None if screen and refine else "items")
    given = reading.pop("notes", None)
    notes: list[str] = [] if given is None else given
    found = read_times(source, model=model, prefer="cycles", notes=notes, **reading)
    if isinstance(found, Responses):
        return ItemsFit(fit_items(found, screen, refine, seed), [note for note in notes if note.startswith("Warning:")])
    if isinstance(found, Totals):
        return TotalsFit(found.seconds, screen, seed)
    return fit_cycles(found, influence, seed, threads)


def calibration_from(values: Mapping[str, Any]) -> AnyCalibration:
    if values.get("model") == "items":
        return ItemCalibration._from_values(values)
    return (
        TotalsCalibration._from_values(values) if values.get("model") == "totals" else Calibration._from_values(values)
    )
