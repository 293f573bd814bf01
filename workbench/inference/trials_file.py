"""Read a file of trials for a plugged-in model."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any

import numpy as np

from workbench.compute import stream
from workbench.errors import InputError, counted
from workbench.inference.groups_file import read_groups
from workbench.inference.model import Model
from workbench.inference.parameters import Codes, Floats
from workbench.inference.simulation import Population
from workbench.inference.trials import Trials
from workbench.reading import (
    PARTICIPANT,
    Column,
    Data,
    InputFile,
    canonical,
    coded,
    coded_as_written,
    fold,
    listed,
    number_of,
    read_table,
)

ROLES = {"participant": PARTICIPANT, "trial": ("trial number", "trial index"), "condition": (), "episode": ()}
_SYNONYMS = {"rt": ("response time", "reaction time", "rt s")}
_TRUTHS = ("false", "true")
_MOST_CODES, _MOST_CONDITIONS = 12, 12
_FEW_TRIALS = 20


@dataclass(frozen=True)
class Reading:
    columns: Mapping[str, str] = field(default_factory=dict)  # the file's name for a role, or "none"
    codes: Mapping[str, Sequence[str]] = field(default_factory=dict)  # what the file has for 0, 1 and so on
    by_condition: bool = False
    group: str | None = None
    covariates: Sequence[str] = ()
    sheet: str | None = None
    decimal: Any = None


def read_trials(file: InputFile, model: Model, how: Reading, notes: list[str]) -> tuple[Trials, dict[str, Any]]:
    """The trials, and each participant's group and covariates."""
    also = [*([how.group] if how.group else []), *how.covariates]
    data = read_table(file, list(_columns(model, how)), also=also, sheet=how.sheet, decimal=how.decimal)
    data.drop_missing(*(role for role in ("participant", "episode") if role in data))
    if by_condition := how.by_condition or "condition" in how.columns:
        data.drop_missing("condition")
    _drop_silent(data, model, how)
    columns = {name: _values(data, name, model._whole[name], how) for name in model._whole if name in data}
    participant, participants = (
        data.labels("participant") if "participant" in data else (np.zeros(len(data), int), ["1"])
    )
    if "participant" not in data:
        data.notes.append(f"{data.name} has no participant column, so it was read as one person's.")
    condition, conditions = _conditions(data) if by_condition else (np.zeros(len(data), int), [])
    keys = [participant, condition, coded(data, "episode")[0] if "episode" in data else condition]
    episode = np.unique(np.column_stack(keys), axis=0, return_inverse=True)[1].ravel()
    order, trial = _order(data, participant, episode)
    trials = Trials(participants, conditions, participant, condition, episode, trial, data.rows, columns)
    _check_missed(data, model, trials)
    _check_against_simulations(data, model, trials)
    if conditions:
        data.notes.append(f"{data.name}: the model starts afresh in each condition ({listed(conditions)}).")
    groups = read_groups(data, participant, how.group, how.covariates, data.notes)
    notes += dict.fromkeys(data.notes)
    return trials.where(order), groups


def _columns(model: Model, how: Reading) -> Iterator[Column]:
    own = {fold(name) for name in model._whole}
    for role in (*model._whole, *(role for role in ROLES if role not in own)):
        required = role in model.observed or (role == "condition" and how.by_condition)
        chosen = how.columns.get(role)
        if (chosen == "none" and not required) or (role == "condition" and not (required or chosen or role in own)):
            continue
        synonyms = [name for name in (ROLES | _SYNONYMS).get(role, ()) if fold(name) not in own]
        yield Column(role, synonyms, required=required, chosen=chosen, flag=f"--columns {role}=NAME")


def _drop_silent(data: Data, model: Model, how: Reading) -> None:
    missed = np.isnan([_values(data, name, model._whole[name], how) for name in model._needed]).any(axis=0)
    if missed.all():
        raise InputError(f"{data.name} has no trial with all of {listed(model._needed)}.")
    if "participant" in data:
        participant, names = data.labels("participant")
        silent = np.bincount(participant, ~missed) == 0
        data.drop(silent[participant], f"of {listed(np.array(names)[silent].tolist())}, who missed every trial")


def _values(data: Data, role: str, whole: bool, how: Reading) -> Floats:
    if role in how.codes:
        return _decoded(data, role, how.codes[role])
    if (written := data.distinct(role)[1]) and all(label.casefold() in _TRUTHS for label in written):
        return _decoded(data, role, _TRUTHS)
    try:
        values = data.numbers(role)
    except InputError as error:
        raise InputError(f"{error}{_codes_mend(role) * all(number_of(label) is None for label in written)}") from None
    for at in np.flatnonzero(whole & ((values % 1 > 0) | (abs(values) > 2**53)))[:1]:
        raise data.error(at, f"the {role} {values[at]:g} must be a whole number.{_codes_mend(role)}")
    return values


def _codes_mend(role: str) -> str:
    return f" If these are codes, give what the file has for 0, 1 and so on, as in --codes {role}=left:right."


def _decoded(data: Data, role: str, codes: Sequence[str]) -> Floats:
    """With --codes, any other cell is refused, so that a code for a missed trial is never taken for an answer."""
    (found, labels), number = coded(data, role), {canonical(code): at for at, code in enumerate(codes)}
    for at, label in enumerate(labels):
        if label not in number:
            mend = "Add it, or leave the cell empty if the trial was missed."
            raise data.error(int((found == at).argmax()), f"the {role} '{label}' is not one of its --codes. {mend}")
    data.notes.append(f"{data.name}: read {role} {', '.join(f'{code} as {at}' for at, code in enumerate(codes))}.")
    return np.array([*map(number.__getitem__, labels), np.nan])[found]


def _conditions(data: Data) -> tuple[Codes, list[str]]:
    condition, conditions = coded_as_written(data, "condition")
    if not 2 <= len(conditions) <= _MOST_CONDITIONS:
        raise InputError(
            f"{data.name}: '{data.headers['condition']}' has {counted(len(conditions), 'value')}, and conditions must "
            f"number from 2 to {_MOST_CONDITIONS}. Name another column with --columns condition=NAME."
        )
    sizes = np.bincount(condition)
    if sizes.min() < sizes.max() / 2:
        data.notes.append(
            f"Warning: the condition '{conditions[sizes.argmin()]}' has {counted(int(sizes.min()), 'trial')}, against "
            f"{sizes.max():,} for '{conditions[sizes.argmax()]}'. Check its spelling. With fewer trials the prior "
            "pulls harder, which can look like an effect."
        )
    return condition, conditions


def _order(data: Data, participant: Codes, episode: Codes) -> tuple[Codes, Codes]:
    """The rows in order, and each one's trial number."""
    by_person, counted_up = np.argsort(participant, kind="stable"), np.empty(len(data), int)
    counted_up[by_person] = np.arange(len(data)) - np.searchsorted(participant[by_person], participant[by_person]) + 1
    as_written = np.argsort(episode, kind="stable")
    if "trial" not in data:
        return as_written, counted_up
    try:
        trial = data.numbers("trial")
    except InputError:  # names, as some programs give their trials
        trial = np.full(len(data), np.nan)
    order = np.lexsort((trial, episode))
    if not (abs(trial) < 2**53).all() or (trial % 1).any():
        data.notes.append(f"{data.name}: not every trial has a whole number, so the file's order was kept.")
    elif ((np.diff(trial[order]) == 0) & (np.diff(episode[order]) == 0)).any():
        data.notes.append(
            f"Warning: trial numbers repeat within a person of {data.name}, so its order was kept, as one "
            "sequence. If the model should start afresh in each block or session, give --columns episode=NAME."
        )
    else:
        if (order != as_written).any():
            data.notes.append(f"{data.name}: sorted each person's rows by trial.")
        return order, trial.astype(int)
    return as_written, counted_up


def _check_missed(data: Data, model: Model, trials: Trials) -> None:
    missed = trials.missed(model)
    for name in model._planned:
        for at in np.flatnonzero(np.isnan(trials.columns.get(name, 0)) & ~missed)[:1]:
            raise data.error(at, f"the {name} is empty. Fill it in, or give --columns {name}=none if it is not needed.")
    if missed.any():
        data.notes.append(
            f"{data.name}: did not score {counted(int(missed.sum()), 'missed trial')} with no "
            f"{' or '.join(model._needed)}, first at {data.place(int(missed.argmax()))}."
        )
    if (few := np.bincount(trials.participant, ~missed) < _FEW_TRIALS).any():
        names = np.array(trials.participants)[few].tolist()
        data.notes.append(
            f"Warning: {counted(len(names), 'participant')} ({listed(names)}) had under {_FEW_TRIALS} trials."
        )


def _check_against_simulations(data: Data, model: Model, trials: Trials) -> None:
    """Other codes or units than the model's would give a wrong fit, and no error."""
    for name, values in trials.columns.items():
        made, known = _simulated_values(model)[name], ~np.isnan(values)
        if not len(made) or not known.any():
            continue
        codes, counts = np.unique(made, return_counts=True)
        if model._whole[name] and len(codes) <= _MOST_CODES and counts.min() > 0.01 * len(made):  # so there is no tail
            for at in np.flatnonzero(known & ~np.isin(values, codes))[:1]:
                problem = (
                    f"the {name} is {values[at]:g}, but the model's are {', '.join(f'{code:g}' for code in codes)}."
                )
                if name in model.observed:
                    raise data.error(at, f"{problem} Leave a missed trial empty.{_codes_mend(name)}")
                data.notes.append(f"Warning: {data.error(at, problem)}{_codes_mend(name)}")
        elif name != "trial" and (share := ((values < codes[0]) | (values > codes[-1]))[known].mean()) > 0.1:
            data.notes.append(
                f"Warning: {share:.0%} of {name} in {data.name} lies outside the {codes[0]:.3g} to {codes[-1]:.3g} "
                "that the model simulates. Check its unit and coding."
            )


@lru_cache(maxsize=16)
def _simulated_values(model: Model) -> dict[str, Floats]:
    people = [Population().person(model, stream(0, at))[1] for at in range(max(40, 2_000 // model._trials))]
    columns = {name: np.concatenate([person.columns[name] for person in people]) for name in model._whole}
    return {name: values[~np.isnan(values)] for name, values in columns.items()}
