from metareasoning.experiments.ablation import AblationExperiment
from metareasoning.experiments.anytime import AnytimeExperiment
from metareasoning.experiments.contract import ContractExperiment
from metareasoning.experiments.deliberate import DeliberateExperiment
from metareasoning.experiments.familiarity import FamiliarityExperiment
from metareasoning.experiments.gameshow import GameshowExperiment
from metareasoning.experiments.introspect import IntrospectExperiment
from metareasoning.experiments.recall import RecallExperiment
from metareasoning.experiments.sitting import GameshowTask
from metareasoning.experiments.sorting import SortingExperiment
from workbench import Family

family = Family(
    "metareasoning",
    "Reason about one's own reasoning: when to stop, what one knows, and what to learn from a failure.",
    [
        AnytimeExperiment(),
        SortingExperiment(),
        DeliberateExperiment(),
        ContractExperiment(),
        RecallExperiment(),
        IntrospectExperiment(),
        AblationExperiment(),
        GameshowExperiment(),
        FamiliarityExperiment(),
    ],
    title="Metareasoning",
    tasks=[GameshowTask()],
)
