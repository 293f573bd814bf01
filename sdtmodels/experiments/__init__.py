from sdtmodels.experiments.confidence.hmetad import HmetadExperiment
from sdtmodels.experiments.confidence.measures import MeasuresExperiment
from sdtmodels.experiments.confidence.metad import MetadExperiment
from sdtmodels.experiments.confidence.models import ModelsExperiment
from sdtmodels.experiments.confidence.simulate import SimulateExperiment
from sdtmodels.experiments.declining.fit import FitExperiment
from sdtmodels.experiments.declining.observer import ObserverExperiment
from sdtmodels.experiments.declining.replicate import ReplicateExperiment
from workbench import Family

family = Family(
    "sdt",
    "Measure how well confidence tracks accuracy, and ask whether declining hard trials shows metacognition.",
    [
        MetadExperiment(),
        HmetadExperiment(),
        MeasuresExperiment(),
        ModelsExperiment(),
        SimulateExperiment(),
        ObserverExperiment(),
        FitExperiment(),
        ReplicateExperiment(),
    ],
    title="Signal detection",
)
