from controllability.experiments.brain import BrainExperiment
from controllability.experiments.fit import FitExperiment
from controllability.experiments.recover import RecoverExperiment
from controllability.experiments.simulate import SimulateExperiment
from controllability.experiments.sitting import ExploreTask
from controllability.experiments.stress import StressExperiment
from controllability.experiments.trace import TraceExperiment
from workbench import Family

family = Family(
    "controllability",
    "Simulate, fit and compare learners that infer whether their actions matter.",
    [
        SimulateExperiment(),
        FitExperiment(),
        TraceExperiment(),
        RecoverExperiment(),
        StressExperiment(),
        BrainExperiment(),
    ],
    title="Controllability",
    tasks=[ExploreTask()],
)
