"""`controllability simulate`: learners do the explore-and-predict task."""

from collections.abc import Iterator, Sequence
from typing import Self

import numpy as np
from pydantic import Field, model_validator

from controllability.analysis.behaviour import MEASURES, around_reversals, by_pair, mean_known, pairs_of
from controllability.experiments.course_charts import reversal_charts, reversals_table, trace_chart
from controllability.experiments.parameters import Model, SimulationParameters, load_kernels
from controllability.model.information import mutual_information, transfer_entropy
from controllability.model.learners import LEARNERS
from controllability.model.parameters import PARAMETERS
from controllability.model.simulation import PAIR_TRIALS, play, trials_of
from controllability.model.task import CONTROLLABLE, RULES, Floats
from controllability.model.traces import trace_of
from controllability.model.trials import Trials
from workbench import Axis, Chart, Context, Experiment, Line, NextStep, Result, Table, Values, Work, counted
from workbench.intervals import bounded, mean_interval

_CHUNK = 200
_MOST_TRIALS = 1_000_000


class SimulateParameters(SimulationParameters):
    model: Model = Field("omega", description="The learner")
    participants: int = Field(30, ge=1, le=10_000, description="The number of simulated participants")

    @model_validator(mode="after")
    def _fits_in_a_table(self) -> Self:
        if self.participants * self.pairs * PAIR_TRIALS > _MOST_TRIALS:
            raise ValueError(f"The trials table would have over {_MOST_TRIALS:,} rows. Lower --participants or --pairs")
        return self


class SimulateExperiment(Experiment[SimulateParameters]):
    name = "controllability.simulate"
    title = "Simulate the explore-and-predict task"
    about = "Learners explore three states while the rule changes unannounced. Their trials can be given to fit."
    parameters = SimulateParameters

    def estimate(self, params: SimulateParameters, inputs: Values) -> Work:
        return Work(params.participants * params.pairs * PAIR_TRIALS, "trials", 50_000)

    def load(self) -> None:
        load_kernels()

    def split(self, context: Context[SimulateParameters]) -> Sequence[Values]:
        return [{"first": first} for first in range(0, context.params.participants, _CHUNK)]

    def compute(self, context: Context[SimulateParameters], chunk: Values) -> Values:
        params, values, played = context.params, [], []
        learner, task, population = LEARNERS[params.model], params.task(), params.population()
        for rng in map(context.rng, range(params.participants)[chunk["first"] :][:_CHUNK]):
            values.append(population._draw(learner, task, rng))
            played.append(play(learner, values[-1], task, rng))
        return {"values": np.array(values), "played": np.array(played)}

    def report(self, context: Context[SimulateParameters], pieces: Iterator[Values]) -> Result:
        params, parts, learner = context.params, list(pieces), LEARNERS[context.params.model]
        values = np.concatenate([part["values"] for part in parts])
        trials = trials_of([played for part in parts for played in part["played"]])
        means, lows, highs = np.clip(mean_interval([_by_rule(person) for person in trials]), 0, 1)
        rules: Values = {"rule": RULES, "transfer_entropy_bits": [], "mutual_information_bits": []}
        for rule in RULES:
            rules["transfer_entropy_bits"].append(transfer_entropy(rule, params.noise, params.exploration))
            rules["mutual_information_bits"].append(mutual_information(rule, params.noise, params.exploration))
        for at, measure in enumerate(MEASURES):
            rules = {**rules, **bounded(measure, means[:4, at], lows[:4, at], highs[:4, at])}
        summary = bounded("accuracy", means[6, 0], lows[6, 0], highs[6, 0])
        felt, median = [], params.population()._median(learner, params.task())[4]
        for at, kind in ((4, "controllable"), (5, "uncontrollable")):
            summary |= bounded(f"felt_control_{kind}", means[at, 1], lows[at, 1], highs[at, 1])
            felt += [] if np.isnan(means[at, 1]) else [f"{means[at, 1]:.0%} of {kind} pairs"]
        people = {"participant": trials.participants, "model": [params.model] * len(values)}
        reversals = reversals_table([around_reversals(person) for person in trials])
        typical = trials.of(shown := int(np.nan_to_num(abs(values[:, 4] - median)).argmin()))
        return Result(
            f"As {params.model}, {counted(len(values), 'simulated participant')} predicted {means[6, 0]:.1%} right, "
            f"and felt in control on {' and '.join(felt)}.",
            summary=summary | {"median_threshold": median},
            tables=[
                Table("rules", rules, brief=["rule", "transfer_entropy_bits", "mutual_information_bits", *MEASURES]),
                reversals,
                Table("parameters", people | dict(zip(PARAMETERS, values.T, strict=True)), caption="The true values."),
                Table("trials", trials.columns(), caption="Simulated."),
            ],
            charts=[
                trace_chart(typical, params.model, trace_of(learner, values[shown], typical)),
                *reversal_charts(reversals, "Simulated means, with 95% intervals."),
                _information_chart(params.noise),
            ],
            notes=["A rule changes once accuracy is high, which inflates accuracy just before a reversal."],
        )

    def next_steps(self, params: SimulateParameters, summary: Values) -> Sequence[NextStep]:
        trials = {"file": "trials"}
        return [NextStep("Fit these trials", "controllability.fit", tables=trials, carries=["rule_knowledge"])]


def _by_rule(person: Trials) -> Floats:
    """The measures under each rule, then under the controllable ones, the others, and all."""
    rule, measures = person.rule[pairs_of(person)], by_pair(person)
    kinds = [*(rule == at for at in range(len(RULES))), CONTROLLABLE[rule], ~CONTROLLABLE[rule], rule >= 0]
    return np.array([mean_known(measures[pairs]) for pairs in kinds])


def _information_chart(noise: float) -> Chart:
    shares = np.linspace(0, 1, 41)
    curves = {
        "Transfer entropy, C1 and C2": (transfer_entropy, "C1"),
        "Transfer entropy, U1 and U2": (transfer_entropy, "U1"),
        "Mutual information, C1": (mutual_information, "C1"),
        "Mutual information, C2": (mutual_information, "C2"),
        "Mutual information, U1 and U2": (mutual_information, "U1"),
    }
    layers = [
        Line(label, 100 * shares, [bits(rule, noise, share) for share in shares], dashed=bits is mutual_information)
        for label, (bits, rule) in curves.items()
    ]
    caption = "Exact values. With no exploration, actions tell nothing that states do not."
    axes = Axis("Actions taken at random", "%"), Axis("Information", "bits", low=0)
    return Chart("information", "Controllability shows only with exploration", *axes, layers, caption=caption)
