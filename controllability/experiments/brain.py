"""`controllability brain`: from trials and preprocessed scans to the paper's three maps and its searchlight."""

import os
from collections import Counter
from collections.abc import Iterator, Sequence
from importlib.util import find_spec
from pathlib import Path
from typing import Annotated, Any, Literal

import numpy as np
from pydantic import Field

from controllability.estimation.fitting import fit_person, values_of
from controllability.experiments.brain_report import FEWEST_PEOPLE, MAPS, brain_result
from controllability.experiments.parameters import load_kernels
from controllability.files.fits import read_fits
from controllability.files.trials import read_trials
from controllability.imaging import example, scans
from controllability.imaging.events import has_outcome
from controllability.imaging.first_level import check_times, person_maps
from controllability.model.learners import LEARNERS
from controllability.model.parameters import PARAMETERS
from controllability.model.traces import trace_of
from controllability.model.trials import Trials
from workbench import (
    READING,
    Context,
    Experiment,
    File,
    InputError,
    Parameters,
    ReadingParameters,
    Result,
    Submission,
    Unit,
    Values,
    Widget,
    Work,
    counted,
)
from workbench.reading import listed

ROOT_VARIABLE = "GIMA_LAB_SCANS_ROOT"
_NAMED = 6


class _Basics(Parameters):
    file: Annotated[str | None, File(example=example.simulated_trials)] = Field(
        None, description="A row for each trial, with onset and outcome_onset in seconds from the start of its run"
    )
    scans: str | None = Field(
        None, max_length=1_000, description="The folder that fMRIPrep wrote. The example's are simulated"
    )
    fits: Annotated[str | None, File()] = Field(
        None, description="Parameters, as in fit's table. Without it, the model is fitted first"
    )
    model: Literal["omega", "omega-pooled"] = Field("omega", description="The learner whose errors are looked for")
    maps: list[Literal["both_errors", "difference", "omega_error", "decoding"]] = Field(
        ["both_errors", "difference", "omega_error", "decoding"], min_length=1, description="The maps to make"
    )
    smoothing: Annotated[float, Unit("mm")] = Field(
        6.0, ge=0, le=30, description="Its full width at half maximum. Decoding has none"
    )
    permutations: int = Field(1_000, ge=100, le=100_000, description="Flips of sign, for the clusters' corrected p")
    rule_knowledge: bool = Field(False, description="Fit with rule knowledge. In --fits, a row with a leak has it")
    planted: Annotated[bool, Widget(group="The example")] = Field(
        True, description="Plant the signals in the simulated scans"
    )


class BrainParameters(ReadingParameters, _Basics):
    states: Annotated[list[str], READING] = Field([], description="The file's names for states 1, 2 and 3")
    task: Annotated[str | None, READING] = Field(None, description="The scans' task label, if there are several")
    space: Annotated[str | None, READING] = Field(None, description="Their space, if there are several")
    res: Annotated[str | None, READING] = Field(None, description="Their resolution label, if there are several")


def _allowed(path: Path) -> Path:
    """A form can name a path. So on a server, and wherever a root is set, it must lie under that, links and all."""
    root = os.environ.get(ROOT_VARIABLE)
    if not root and any(map(os.environ.get, ("GIMA_LAB_URL", "DATABASE_URL", "REDIS_URL"))):
        raise InputError(f"--scans: this server reads scans only once its operator has set {ROOT_VARIABLE}.")
    try:
        found = (Path(root or ".").expanduser() / (path if root else path.expanduser())).resolve()
    except (OSError, ValueError, RuntimeError):
        raise InputError("--scans: that is not a folder's path.") from None
    if root and not found.is_relative_to(Path(root).expanduser().resolve()):
        raise InputError(f"--scans: the folder and its files must lie under the one that {ROOT_VARIABLE} names.")
    return found


def _check_extra() -> None:
    if not find_spec("nilearn"):
        raise InputError(
            "The brain analysis needs the extra `imaging`. In GIMA Lab's folder, run: pip install '.[imaging]'"
        )


def _matched(people: Sequence[Trials], records: list[scans.Record]) -> tuple[list[scans.Record], list[dict[str, Any]]]:
    """The scans that have trials, each with its person and run, and the runs that lack either."""
    for names in ([person.participants[0] for person in people], {f"sub-{own['subject']}" for own in records}):
        times = Counter(map(scans.label, names))
        if alike := sorted(name for name in names if times[scans.label(name)] > 1):
            raise InputError(f"The names {listed(alike)} are too alike to pair trials with scans. Rename them.")
    waiting, matched, left_out = {(scans.label(own["subject"]), own["run"]): own for own in records}, [], []
    for at, person in enumerate(people):
        for run in np.unique(person.run).tolist():
            if record := waiting.pop((scans.label(person.participants[0]), scans.label(person.runs[run])), None):
                matched.append(record | {"person": at, "run_code": run})
            else:
                left_out.append((person.participants[0], person.runs[run], "trials, and no scans"))
    left_out += [(f"sub-{own['subject']}", own["run"], "scans, and no trials") for own in waiting.values()]
    return matched, [{"participant": who, "run": run, "map": "all", "reason": why} for who, run, why in left_out]


def _scanned(params: BrainParameters, people: list[Trials], notes: list[str]) -> dict[str, Any]:
    folder = _allowed(Path(params.scans or ""))
    records, left_out = _matched(
        people, scans.find_runs(folder, params.model_dump(include={"task", "space", "res"}), notes)
    )
    named = "; ".join(f"{own['participant']}, run {own['run']} has {own['reason']}" for own in left_out[:_NAMED])
    if len({own["person"] for own in records}) < FEWEST_PEOPLE:
        raise InputError(
            f"A group's maps need both trials and scans of {FEWEST_PEOPLE} people or more. {named}".strip()
        )
    if left_out:
        notes.append(f"Warning: left out {counted(len(left_out), 'run')}: {named}{'; …' * (len(left_out) > _NAMED)}.")
    for name in (name for own in records for name in own["files"].values()):
        _allowed(folder / name)
    mask, affine = scans.inspect(folder, records)
    for own in records:
        check_times(people[own["person"]], own["run_code"], own["volumes"] * own["step"], own["files"]["bold"])
    with_confounds = sum("confounds" in own["files"] for own in records)
    notes.append(
        f"Read {counted(len(records), 'run')}, {with_confounds:,} with confounds, and the {mask.sum():,} voxels that "
        "are in every mask."
    )
    return {"folder": str(folder), "records": records, "left_out": left_out, "mask": mask, "affine": affine}


def _simulated(people: list[Trials], planted: bool, notes: list[str]) -> dict[str, Any]:
    signals = "with each map's signal planted in a cube of its own" if planted else "of noise alone"
    notes.append(f"The scans are simulated: a small block, {signals}.")
    records = [
        {"person": at, "run_code": run, "volumes": example.volumes(person, run)}
        for at, person in enumerate(people)
        for run in np.unique(person.run).tolist()
    ]
    return {"records": records, "left_out": [], "mask": np.ones(example.SHAPE, bool), "affine": example.AFFINE}


class BrainExperiment(Experiment[BrainParameters]):
    name = "controllability.brain"
    title = "Where the brain tracks control"
    about = "From trials and preprocessed scans to maps of the prediction errors, and a searchlight for felt control."
    parameters = BrainParameters

    def resolve(self, submission: Submission[BrainParameters]) -> Values:
        _check_extra()
        params, notes, file = submission.params, submission.notes, submission.files["file"]
        is_example = file.name == example.TRIALS_NAME and file.content == example.simulated_trials().content
        if is_example == bool(params.scans):
            raise InputError(
                "Give both FILE and --scans, the folder that fMRIPrep wrote. With neither, it runs on an example."
            )
        options = params.model_dump(include={"states", "rule_knowledge", "sheet", "decimal"})
        people, fits = list(trials := read_trials(file, notes, **options)[0]), []
        if "fits" in submission.files:
            fits = read_fits(
                submission.files["fits"], notes, trials.participants, list(LEARNERS.values()), [params.model]
            )
            if any(row["leak"] >= 0 for row in fits):  # which asks more of the file
                read_trials(file, [], **{**options, "rule_knowledge": True})
        if fitted := len(people) - len(fits):
            notes.append(f"Fitted {params.model} to {counted(fitted, 'participant')} first.")
        for person in (own for own in people if not has_outcome(own).any()):
            raise InputError(f"Participant {person.participants[0]} was never shown an outcome.")
        found = _scanned(params, people, notes) if params.scans else _simulated(people, params.planted, notes)
        return found | {"trials": vars(trials), "fits": fits}

    def estimate(self, params: BrainParameters, inputs: Values) -> Work:
        people, volumes = (
            len({own["person"] for own in inputs["records"]}),
            sum(own["volumes"] for own in inputs["records"]),
        )
        each_voxel = volumes + 700 * people * ("decoding" in params.maps) + params.permutations * len(params.maps) / 3
        return Work(inputs["mask"].sum() * each_voxel + 3e6 * people, "values", 3e6)

    def load(self) -> None:
        load_kernels()

    def split(self, context: Context[BrainParameters]) -> Sequence[Values]:
        return [{"person": at} for at in sorted({own["person"] for own in context.inputs["records"]})]

    def compute(self, context: Context[BrainParameters], chunk: Values) -> Values:
        _check_extra()  # a worker may lack it
        import nibabel

        params, inputs, at = context.params, context.inputs, chunk["person"]
        person, learner = Trials(**inputs["trials"]).of(at), LEARNERS[params.model]
        given = (row for row in inputs["fits"] if row["participant"] == person.participants[0])
        fit = next(given, None) or next(fit_person(person, [learner], params.rule_knowledge, context.seed))
        trace, rng = trace_of(learner, values_of(fit), person), context.rng(0, at)
        pattern, strength = rng.standard_normal((4, 4, 4)), params.planted * rng.uniform(0.7, 1.3)

        def read(record: scans.Record) -> scans.Scan:
            if "folder" not in inputs:
                return example.simulated_scan(person, trace, record["run_code"], pattern, strength, rng)
            for name in record["files"].values():
                _allowed(Path(inputs["folder"], name))
            return scans.load(Path(inputs["folder"]), record)

        runs = ((own["run_code"], read(own)) for own in inputs["records"] if own["person"] == at)
        mask = nibabel.Nifti1Image(inputs["mask"].astype(np.uint8), inputs["affine"])
        effects, left_out = person_maps(person, trace, runs, mask, params.maps, params.smoothing, context.progress)
        shown = has_outcome(person)
        errors = np.array([(trace.actor_error - trace.spectator_error)[shown], trace.omega_error[shown]])
        about = {name: fit[name] for name in ("participant", "model", *PARAMETERS)}
        about["omega_error_with_difference"] = -np.corrcoef(errors)[0, 1] if np.ptp(errors, axis=1).all() else np.nan
        return {
            "effects": effects,
            "fit": about,
            "left_out": [{"participant": fit["participant"]} | own for own in left_out],
        }

    def report(self, context: Context[BrainParameters], pieces: Iterator[Values]) -> Result:
        _check_extra()
        wanted: list[str] = [name for name in MAPS if name in context.params.maps]
        return brain_result(context, list(pieces), wanted, context.params.permutations)
