"""Each participant's group and covariates, from columns of the trials file."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from workbench.errors import InputError, counted
from workbench.inference.parameters import Codes, Floats
from workbench.reading import Data, coded_as_written

_MOST_GROUPS = 12


def read_groups(
    data: Data, participant: Codes, group: str | None, covariates: Sequence[str], notes: list[str]
) -> dict[str, Any]:
    """Each participant's group and covariates.

    `group` indexes the sorted `groups`. A value need stand in only one of a person's rows.
    """

    def each(column: str, values: Floats) -> Floats:
        rows = np.flatnonzero(~np.isnan(values))
        own, (people, first) = np.full(participant.max() + 1, np.nan), np.unique(participant[rows], return_index=True)
        own[people] = values[rows[first]]
        if (clash := rows[values[rows] != own[participant[rows]]]).size:
            raise data.error(clash[0], f"{column} changes within a participant. It must have one value for each.")
        if unknown := int(np.isnan(own).sum()):
            notes.append(f"{data.name}: left {counted(unknown, 'participant')} with no {column} out of its tests.")
        return own

    codes, groups = coded_as_written(data, data.role_of(group)) if group else (np.full(len(data), -1), [])
    member = each(group, np.where(codes < 0, np.nan, codes)) if group else np.full(participant.max() + 1, np.nan)
    if group and not 2 <= len(groups) <= _MOST_GROUPS:
        raise InputError(
            f"--group: {group} has {counted(len(groups), 'value')}, and needs from 2 to {_MOST_GROUPS}. "
            "Give a measurement with --covariate."
        )
    return {
        "groups": groups,
        "group": np.nan_to_num(member, nan=-1).astype(int),
        "covariates": {name: each(name, data.numbers(data.role_of(name))) for name in covariates},
    }
