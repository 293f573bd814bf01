import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

from sdtmodels.observers import DENSITY, DURATION, Aversion, Criterion, Curves, exact_curves, simulate_counts
from sdtmodels.observers.curves import exact_probabilities
from sdtmodels.observers.replication import SIMULATIONS, simulation


@pytest.mark.parametrize(
    ("arguments", "level", "expected"),
    [
        ("", 1, {"declined": 0.1015, "chosen_correct": 0.9954, "forced_correct": 0.9740}),
        ("", 31, {"declined": 0.4961, "chosen_correct": 0.6716, "forced_correct": 0.6094}),
        ("--task density", 16, {"low": 0.5285, "declined": 0.3842, "high": 0.0874}),
    ],
)
def test_proportions_match_an_independent_implementation(cli, arguments, level, expected):
    (row,) = [
        row for row in cli.json("sdt", "observer", *arguments.split())["tables"]["curves"] if row["level"] == level
    ]
    assert {name: round(row[name], 4) for name in expected} == expected


def test_simulation_3_declines_impressions_24_to_48_and_equals_simulation_1():
    task, observer = SIMULATIONS[3]
    assert task.levels[observer.rule(task).declines].tolist() == list(range(24, 49))
    assert simulation(3).distance(simulation(1)) == (0, 0)


def test_error_rates_are_percentages_by_impression():
    rates = -np.log(Aversion(7, 1, 0.5).strengths(DENSITY))
    assert rates[[14, 15, 16]].round(1).tolist() == [18.7, 22.9, 27.6]


@pytest.mark.parametrize("number", SIMULATIONS)
def test_monte_carlo_agrees_with_the_exact_proportions(number):
    counts, chances = simulate_counts(*SIMULATIONS[number], 10_000), exact_probabilities(*SIMULATIONS[number])
    p = 2 * np.minimum(
        stats.binom.cdf(counts, 10_000, chances.clip(0, 1)), stats.binom.sf(counts - 1, 10_000, chances.clip(0, 1))
    )
    assert p.min() > 0.001 / p.size  # Bonferroni, at 1 in 1,000


@pytest.mark.slow
def test_two_monte_carlo_runs_differ_as_expected():
    runs = [Curves.from_counts(DURATION, simulate_counts(*SIMULATIONS[1], 10_000, seed)) for seed in range(16)]
    ssd, aad = np.mean([one.distance(other) for one, other in zip(runs[::2], runs[1::2], strict=True)], axis=0)
    assert ssd == pytest.approx(0.0071, abs=0.0009)  # 3 SE of 8 pairs with an SD of 0.0008
    assert aad == pytest.approx(0.0043, abs=0.0003)  # likewise, with an SD of 0.00025


@settings(max_examples=50)
@given(st.floats(0.1, 200), st.integers(0, 21), st.floats(0.01, 1))
def test_proportions_sum_to_one_and_a_centred_observer_is_symmetric(sd, half_width, threshold):
    for observer in (Criterion(sd, 21 - half_width, 21 + half_width), Aversion(sd, 0.1, threshold)):
        curves = exact_curves(DENSITY, observer)
        np.testing.assert_allclose(curves.low + curves.declined + curves.high, 1)
        np.testing.assert_allclose(curves.low, curves.high[::-1], atol=1e-12)


@pytest.mark.parametrize("task", ["duration", "density"])
@pytest.mark.parametrize("model", ["generalization", "aversion"])
def test_every_model_runs_on_both_tasks_and_shows_the_chosen_forced_advantage(cli, task, model):
    assert cli.json("sdt", "observer", "--task", task, "--model", model)["summary"]["advantage"] > 0.05


def test_observers_that_always_or_never_decline(cli):
    assert "never declines" in cli.json("sdt", "observer", "--lower", 36, "--upper", 36)["headline"]
    assert cli.json("sdt", "observer", "--lower", 0, "--upper", 72, "--trials", 5)["summary"]["chosen_correct"] is None


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("--sensitivity 0.1", "means nothing to the criterion model"),
        ("--lower 50", "must not be above the upper"),
        ("--task density --upper 49", "off this task's continuum"),
        ("--sd 0", "--sd 0"),
    ],
)
def test_bad_parameters_are_refused(cli, arguments, message):
    assert message in cli.refusal("sdt", "observer", *arguments.split())


def test_replicate(cli):
    run = cli.json("sdt", "replicate")
    fits, cutoffs = ({row["name"]: row for row in run["tables"][name]} for name in ("fits", "cutoffs"))
    fourth, appendix = cutoffs["Simulation 4"], cutoffs["Appendix"]
    assert [round(fourth[name], 1) for name in ("best_low", "best_high", "published", "ssd")] == [22.9, 27.6, 22.6, 0]
    assert (round(appendix["ssd"], 2), round(appendix["best_low"]), round(appendix["published"], 1)) == (0.41, 50, 49.8)
    assert fits["Simulation 1, run twice: SSD"]["sampled_mean"] == pytest.approx(
        0.0071, abs=0.0003
    )  # rounding and 4 SE
    assert [row["exact_ssd"] for row in run["tables"]["targets"]] == [0] * 49
    assert fits["Appendix, crossover free: SSD"]["exact"] < appendix["ssd"]
    worked = {
        "observer": "Worked example",
        "declined": 0.25,
        "chosen_correct": 1,
        "forced_correct": 0.75,
        "advantage": 0.25,
    }
    assert run["tables"]["advantage"][-1] == worked
    assert run["headline"].startswith("The paper's main claim holds")
