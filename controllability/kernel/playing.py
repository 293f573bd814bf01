"""A learner does the task. Its accuracy decides when the rule changes."""

import math
from typing import Any

import numpy as np

from controllability.kernel.learning import (
    BETA,
    LEAK,
    Floats,
    Traits,
    arbitrator,
    first_omega,
    learn,
    logits,
    restart,
    softmax,
)
from workbench.compute import kernel

RUN, RULE, STATE, ACTION, NEXT_STATE, PREDICTION, FEEDBACK = range(7)


@kernel
def play(
    signal: Any, traits: Traits, first: Floats, values: Floats, task: Any, schedule: Floats, choices: Floats, out: Any
) -> None:
    """`schedule` is [pair, trial, 2] and `choices` is [pair, trial], of uniform draws. `out` starts as -1.

    `needed[n]` is the number of right answers that ends a rule after n pairs.
    """
    likely, offered, rules, needed, runs, noise, feedback, exploration = task
    beliefs, omega = first.copy(), first_omega(values)
    pairs, shown = len(choices), choices.shape[1] - 2
    run, at, age, right = 0, int(schedule[0, -1, 1] * len(rules)), 0, 0
    for pair in range(pairs):
        if right >= needed[age]:
            at, age, right = (at + 1 + int(schedule[pair, -1, 1] * (len(rules) - 1))) % len(rules), 0, 0
            if pair * runs >= (run + 1) * pairs:
                run += 1
                if not math.isnan(values[LEAK]):
                    restart(beliefs, first)
        rule, state, age = rules[at], int(3 * schedule[pair, shown - 1, 0]), age + 1
        for trial in range(shown + 2):
            row, luck = out[pair, trial], schedule[pair, trial]
            if trial < shown:
                action = offered[state, int(choices[pair, trial] < exploration / 2)]
            else:
                state = int(3 * schedule[pair, shown, 0])
                action = offered[state, (trial + int(schedule[pair, shown, 1] < 0.5)) % 2]
            row[RUN], row[RULE], row[STATE], row[ACTION] = run, rule, state, action
            seen, confirmed = -1, True
            if trial < shown - 1:
                seen = (likely[rule, state, action] + (luck[0] < noise) * (1 + (luck[1] < 0.5))) % 3
                row[NEXT_STATE] = seen
            elif trial >= shown:
                weight = arbitrator(signal, traits, beliefs, values, omega, state, action)
                chances = softmax(logits(beliefs, traits[1], values[BETA], weight, state, action))
                if np.isnan(chances[0]):
                    return
                answer = int(choices[pair, trial] >= chances[0]) + int(choices[pair, trial] >= chances[0] + chances[1])
                row[PREDICTION], confirmed = answer, answer == likely[rule, state, action]
                right += confirmed
                if feedback and trial == shown + (schedule[pair, -1, 0] < 0.5):
                    row[FEEDBACK], seen = confirmed, answer
            if seen >= 0:
                omega = learn(beliefs, first, values, omega, state, action, int(seen), confirmed)
                state = seen
