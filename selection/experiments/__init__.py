from selection.experiments.abstain import AbstainExperiment
from selection.experiments.cascade import CascadeExperiment
from selection.experiments.profile import ProfileExperiment
from selection.experiments.route import RouteExperiment
from workbench import Family

family = Family(
    "selection",
    "Decide from logged outputs whether to route between classifiers or language models, and how.",
    [RouteExperiment(), ProfileExperiment(), CascadeExperiment(), AbstainExperiment()],
    title="Model selection",
)
