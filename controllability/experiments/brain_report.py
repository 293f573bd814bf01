"""What `controllability brain` shows: each map's test over people, with its clusters, picture and file."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np

from controllability.imaging.pictures import as_nifti, glass_views
from controllability.imaging.scans import Array
from controllability.imaging.second_level import CLUSTER_P, VOXEL_P, group_map
from workbench import Context, Picture, Result, Table, Values, counted


class Map(NamedTuple):
    title: str
    needs: str  # of a person's effects
    effects: Callable[[Values], Sequence[Array]]
    two_sided: bool


MAPS = {
    "both_errors": Map(
        "Both prediction errors", "actor_error", lambda own: [own["spectator_error"], own["actor_error"]], False
    ),
    "difference": Map(
        "The spectator's error less the actor's",
        "actor_error",
        lambda own: [own["spectator_error"] - own["actor_error"]],
        True,
    ),
    "omega_error": Map("The error of Ω", "omega_error", lambda own: [own["omega_error"]], True),
    "decoding": Map("Decoding felt control", "decoding", lambda own: [own["decoding"] - 0.5], False),
}
FEWEST_PEOPLE = 3
_ENOUGH = 6  # people, with fewer of whom no flip of signs is rare enough for a two-sided p < 0.05


def brain_result(context: Context[Any], pieces: list[Values], wanted: list[str], permutations: int) -> Result:
    mask, affine = context.inputs["mask"], context.inputs["affine"]
    clusters, pictures, files, notes, summary = list[dict[str, Any]](), [], {}, [], dict[str, Any]()
    for done, name in enumerate(wanted):
        own = MAPS[name]
        people = [own.effects(piece["effects"]) for piece in pieces if own.needs in piece["effects"]]
        summary |= {f"{name}_participants": len(people), f"{name}_clusters": None}
        if len(people) < _ENOUGH:
            notes.append(
                f"Warning: {name} has only {counted(len(people), 'participant')}, too few for a corrected cluster."
            )
        if len(people) < FEWEST_PEOPLE:
            continue
        found = group_map(
            list(np.swapaxes(people, 0, 1)),
            mask,
            affine,
            two_sided=own.two_sided,
            permutations=permutations,
            rng=context.rng(1, list(MAPS).index(name)),
            progress=lambda share, done=done: context.progress((done + share) / len(wanted)),  # type: ignore[misc]
        )
        summary[f"{name}_clusters"] = count = sum(row["p_corrected"] < CLUSTER_P for row in found.clusters)
        clusters += [{"map": name} | row for row in found.clusters]
        files[f"{name}_z.nii.gz"] = as_nifti(found.z, affine)
        about = f"{own.title}, over {len(people)} people: {counted(count, 'corrected cluster')}"
        caption = f"{about}, outlined in black. Each point is the strongest z along the line of sight."
        pictures.append(
            Picture(name, own.title, glass_views(found, mask, affine, two_sided=own.two_sided), about, caption=caption)
        )
    left_out = [*context.inputs["left_out"], *(row for piece in pieces for row in piece["left_out"])]
    fits = Table.from_rows("fits", (piece["fit"] for piece in pieces))
    correlations = [own for own in fits.columns["omega_error_with_difference"] if own is not None]
    summary |= {
        "participants": len(pieces),
        "omega_error_with_difference": np.median(correlations) if correlations else None,
    }
    clusters.sort(key=lambda row: (row["p_corrected"] >= CLUSTER_P, wanted.index(row["map"])))
    caption = f"Of voxels at p < {VOXEL_P}, with their peaks in mm. Those with p_corrected under {CLUSTER_P} count."
    return Result(
        _headline(summary, wanted, "folder" not in context.inputs),
        summary=summary,
        tables=[
            _table("clusters", clusters, ("map", "x", "y", "z", "voxels", "peak_z", "p_corrected"), caption),
            _table("left_out", left_out, ("participant", "run", "map", "reason")),
            fits,
        ],
        charts=pictures,
        notes=[*notes, *_notes(summary, wanted, [row for row in left_out if row["map"] != "all"])],
        files=files,
    )


def _table(name: str, rows: list[dict[str, Any]], columns: Sequence[str], caption: str = "") -> Table:
    return Table(name, {column: [row[column] for row in rows] for column in columns}, caption=caption, brief=columns)


def _headline(summary: dict[str, Any], wanted: list[str], simulated: bool) -> str:
    who = f"In {summary['participants']:,} {'simulated ' * simulated}people"
    found = [f"{name} ({summary[f'{name}_clusters']})" for name in wanted if summary[f"{name}_clusters"]]
    if not found:
        return f"{who}, no cluster survives correction in any map."
    empty = [name for name in wanted if not summary[f"{name}_clusters"]]
    return f"{who}, clusters survive correction in {', '.join(found)}." + f" None does in {', '.join(empty)}." * bool(
        empty
    )


def _notes(summary: dict[str, Any], wanted: list[str], left_out: list[dict[str, Any]]) -> list[str]:
    notes = []
    if places := list(
        dict.fromkeys(
            f"{row['participant']}" + (f" run {row['run']}" if row["run"] else " in decoding") for row in left_out
        )
    ):
        notes.append(
            f"Left out of some maps: participant {'; '.join(places[:12])}{'; …' * (len(places) > 12)}. The table "
            "left_out says why."
        )
    if {"difference", "omega_error"} & set(wanted) and summary["omega_error_with_difference"] is not None:
        notes.append(
            "Ω's error and the difference of the two errors correlate at a median of "
            f"{summary['omega_error_with_difference']:.2f}, so their maps are not separate evidence."
        )
    if "decoding" in wanted:
        notes.append(
            "A test of accuracy against 0.5 shows only that some people carry the information, and not that most do "
            "(Allefeld, Görgen and Haynes, 2016)."
        )
    return [
        *notes,
        "These designs are our reading of a summary of the paper, and have been tested only on simulated scans.",
    ]
