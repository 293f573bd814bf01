"""`selection route`: replay logged outputs under each policy, and say what routing gains."""

from collections.abc import Iterator, Sequence
from typing import Annotated, Any, Literal

import numpy as np
from pydantic import Field

from selection.experiments.logged import OutputsParameters, digits, resolve_outputs
from selection.experiments.stream_charts import choice_chart, choice_shares, gain_chart, meta_d_chart, running_chart
from selection.files.logs import read_outputs
from selection.gains import Gains, drifts
from selection.outputs import Outputs
from selection.policies import LIVE, POLICIES, Settings, replay_policies
from selection.router import trained
from selection.vote import Codes, Flags
from workbench import Context, Experiment, Result, Submission, Table, Unit, Values, Widget, Work, counted, usage_note
from workbench.intervals import ENDS

_PAPER = Widget(group="The paper's method")
_Trials = Annotated[int, Unit("trials"), _PAPER]
_CHARTED = ("vote", "linucb")
_FEW_SCORED = 20
_MAX_TRAINING = 20_000  # the latest trials, which the exported router learns from one by one


class RouteParameters(OutputsParameters):
    repeats: int = Field(20, ge=0, le=1_000, description="Shuffled orders to average over. 0 keeps the file's order")
    alpha: Annotated[float, _PAPER] = Field(1.0, ge=0, le=100, description="How boldly LinUCB explores")
    sigma: Annotated[float, _PAPER] = Field(1.0, ge=0, le=100, description="How boldly LinTS explores")
    ridge: Annotated[float, _PAPER] = Field(1.0, ge=1e-6, le=1e6, description="The λ in each arm's first A = λI")
    burn_in: _Trials = Field(100, ge=1, le=1_000_000, description="The first trials, which are not scored")
    window: _Trials = Field(100, ge=10, le=100_000, description="The latest trials, to which meta-d′ is fitted")
    refit_every: _Trials = Field(50, ge=1, le=1_000_000, description="The time between fits of meta-d′")
    estimator: Annotated[Literal["mle", "bayes"], _PAPER] = Field(
        "mle", description="Meta-d′ by maximum likelihood, or the paper's far slower posterior mean"
    )

    def settings(self) -> Settings:
        return Settings(**{name: getattr(self, name) for name in vars(Settings())})


class RouteExperiment(Experiment[RouteParameters]):
    name = "selection.route"
    title = "Should I route between these models?"
    about = "Replays your logged outputs under the paper's bandits, a learned vote and the plain baselines."
    parameters = RouteParameters

    def resolve(self, submission: Submission[RouteParameters]) -> Values:
        why = f"That is the --burn-in, and {_FEW_SCORED} to score."
        return vars(
            resolve_outputs(submission, models=2, trials=submission.params.burn_in + _FEW_SCORED, why=why, votes=True)
        )

    def estimate(self, params: RouteParameters, inputs: Values) -> Work:
        trials, models = inputs["right"].shape
        fit = 0.05 if params.estimator == "bayes" else 5e-5 + 1e-7 * min(params.window, trials)
        seconds = 2e-6 + 3e-8 * models**3 + models * fit / params.refit_every
        return Work(trials * (params.repeats + 1) + min(trials, _MAX_TRAINING), "replayed trials", 1 / seconds)

    def load(self) -> None:
        if not vars(self).get("loaded"):
            replay_policies(read_outputs(digits(), []).taken(slice(150)), Settings(), 1)
            self.loaded = True

    def split(self, context: Context[RouteParameters]) -> Sequence[Values]:
        return [{"order": order} for order in range(context.params.repeats + 1)]

    def compute(self, context: Context[RouteParameters], chunk: Values) -> Values:
        params, order = context.params, chunk["order"]
        outputs = Outputs(**context.inputs).taken(_items(context, order))
        # The file's order takes the run's own seed, so that a Router with that seed makes the same choices.
        seed = int(context.rng(order, 1).integers(2**63)) if order else context.seed
        chosen, meta_d = replay_policies(outputs, params.settings(), seed, context.progress)
        trials = np.arange(params.burn_in, len(outputs))
        piece = {"hits": np.packbits([outputs.right[trials, arms] for arms in chosen.values()], axis=1)}
        if order:
            return piece
        return (
            piece | {name: choice_shares(chosen[name], len(outputs.models)) for name in _CHARTED} | {"meta_d": meta_d}
        )

    def report(self, context: Context[RouteParameters], pieces: Iterator[Values]) -> Result:
        params, outputs = context.params, Outputs(**context.inputs)

        def hits(piece: Values) -> Flags:
            return np.unpackbits(piece["hits"], axis=1, count=len(outputs) - params.burn_in).astype(bool)

        in_order, shuffled = (Gains(len(POLICIES), len(outputs), params.burn_in) for _ in range(2))
        in_order.add(_items(context, 0)[params.burn_in :], hits(first := next(pieces)))
        for order, piece in enumerate(pieces, 1):
            shuffled.add(_items(context, order)[params.burn_in :], hits(piece))
        gains = shuffled if params.repeats else in_order
        best = outputs.models[outputs.right[0 if params.repeats else params.burn_in :].sum(axis=0).argmax()]
        table = {"policy": POLICIES, **gains.columns()}
        table |= {"verdict": _verdicts(table), "accuracy_in_file_order": in_order.columns()["accuracy"]}
        summary = {"trials": len(outputs), "best_model": best, **_leader(table), "drift": drifts(outputs.right)}
        checkpoints = [
            {"trials": end, **row}
            for at, end in enumerate(gains.ends)
            for row in Table("rows", {"policy": POLICIES, **gains.columns(at)}).rows()
        ]
        ends = np.arange(params.burn_in, len(outputs), params.refit_every)
        latest = outputs.taken(slice(-_MAX_TRAINING, None))
        router = trained(latest, summary["best_policy"], params.settings(), context.seed, context.progress)
        notes = _notes(table, _leader({"policy": POLICIES, **in_order.columns()}), summary, params.repeats)
        return Result(
            _headline(summary, table["accuracy"][0], params.repeats),
            summary=summary,
            tables=[
                Table(
                    "policies",
                    table,
                    caption="Fractions of trials after the burn-in. Gains are over best-single, with 95% intervals.",
                    brief=["policy", "accuracy", "gain", "gain_low", "gain_high", "verdict"],
                ),
                Table.from_rows("checkpoints", checkpoints, caption="Results so far. Trials include the burn-in."),
            ],
            charts=[
                gain_chart(table, best, params.repeats),
                running_chart(hits(first), params.burn_in),
                *(choice_chart(name, outputs.models, first[name], params.burn_in, len(outputs)) for name in _CHARTED),
                meta_d_chart(outputs.models, ends, first["meta_d"], params.window),
            ],
            notes=[*notes, *_router_notes(summary, len(latest))],
            files={"router.json": router.to_json().encode()},
        )


def _items(context: Context[RouteParameters], order: int) -> Codes:
    trials = len(context.inputs["right"])
    return context.rng(order).permutation(trials) if order else np.arange(trials)


def _verdicts(table: dict[str, Any]) -> list[str]:
    found = np.where(table["gain_low"] > 0, "better", np.where(table["gain_high"] < 0, "worse", "within noise"))
    fixed = {"best-single": "baseline", "oracle": "upper bound"}
    return [fixed.get(policy, str(verdict)) for policy, verdict in zip(POLICIES, found, strict=True)]


def _leader(table: dict[str, Any]) -> dict[str, Any]:
    """The most accurate of the policies that clearly gain, or failing those, of all that can be run live."""
    at = max(map(POLICIES.index, LIVE), key=lambda at: (table["gain_low"][at] > 0, table["gain"][at]))
    figures = {name + end: table[name + end][at] for name in ("accuracy", "gain") for end in ENDS}
    return {"recommended": POLICIES[at if figures["gain_low"] > 0 else 0], "best_policy": POLICIES[at], **figures}


def _points(found: dict[str, Any]) -> str:
    gain, low, high = (100 * found[name] for name in ("gain", "gain_low", "gain_high"))
    return f"{gain:+.2f} points (95% interval {low:+.2f} to {high:+.2f})"


def _headline(summary: dict[str, Any], baseline: float, repeats: int) -> str:
    where = f"over {counted(repeats, 'shuffled order')}" if repeats else "in the file's order"
    best = f"the best single model, {summary['best_model']} at {baseline:.2%}"
    if summary["recommended"] != "best-single":
        text = f"Route with {summary['recommended']}: {where} it gains {_points(summary)} on {best}."
    else:
        verdict = "a loss" if summary["gain_high"] < 0 else "within noise"
        text = f"No policy clearly beats {best}. The nearest {where} is {summary['best_policy']}: {_points(summary)}, "
        text += f"which is {verdict}."
    return text


def _notes(table: dict[str, Any], in_order: dict[str, Any], summary: dict[str, Any], repeats: int) -> Iterator[str]:
    if summary["drift"] and repeats:
        yield (
            "Warning: some model's accuracy changes along the file, and shuffling hides that. If the rows are in order "
            f"of time, use --repeats 0. There the best policy is {in_order['best_policy']}, at {_points(in_order)}."
        )
    added = table["accuracy"][POLICIES.index("linucb")] - table["accuracy"][POLICIES.index("linucb-confidence")]
    yield f"Adding meta-d′ to confidence changes LinUCB's accuracy by {100 * added:+.2f} points here."
    yield "best-single and oracle use hindsight. Every other policy needs all the models to run on every input."


def _router_notes(summary: dict[str, Any], trials: int) -> Iterator[str]:
    doubt = "" if summary["recommended"] == summary["best_policy"] else f" {summary['best_model']} alone is simpler."
    yield (
        f"router.json runs {summary['best_policy']}, and has learned from the last {trials:,} trials in the file's "
        f"order. It takes confidences on the file's scale.{doubt}"
    )
    yield usage_note(
        "router.json",
        "import selection",
        'router = selection.Router.load("router.json")',
        "router.choose(predictions, confidences).prediction  # each by name, or in the order of router.models",
    )
