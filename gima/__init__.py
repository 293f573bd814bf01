"""The GIMA exam simulator. It needs no database: see `simulate`, `replicate`, `forecast` and `calibrate`.

The public names are those in `__all__`. Every module is private.
"""

from gima.calibration.choice import calibrate
from gima.calibration.cycles.fitted import Calibration
from gima.calibration.cycles.report import TimesFit
from gima.calibration.items.calibration import ItemCalibration
from gima.calibration.items.report import ItemsFit
from gima.calibration.totals import TotalsCalibration, TotalsFit
from gima.files.exams import read_exam, read_statements
from gima.files.influence import read_goals, read_influence
from gima.forecasts.choice import forecast
from gima.forecasts.limits import Forecast
from gima.model.architecture import ACTIONS, EXAM_ARCHITECTURE, Action, Architecture
from gima.model.goals import Goal, exam_goals
from gima.model.influence import CALIBRATED, NEUTRAL, REFITTED, Influence
from gima.model.question_paper import QuestionPaper
from gima.model.reflective import REFLECTIVE
from gima.model.simulator import Learning, Round, Simulator
from gima.model.statements import PAPER_STATEMENTS, Question
from gima.paper.fitting import PaperFit, calibrate_to_paper
from gima.paper.replication import Replication, replicate
from gima.simulation.study import Study, simulate
from gima.simulation.trends import Trend

__all__ = [
    "ACTIONS",
    "CALIBRATED",
    "EXAM_ARCHITECTURE",
    "NEUTRAL",
    "PAPER_STATEMENTS",
    "REFITTED",
    "REFLECTIVE",
    "Action",
    "Architecture",
    "Calibration",
    "Forecast",
    "Goal",
    "Influence",
    "ItemCalibration",
    "ItemsFit",
    "Learning",
    "PaperFit",
    "Question",
    "QuestionPaper",
    "Replication",
    "Round",
    "Simulator",
    "Study",
    "TimesFit",
    "TotalsCalibration",
    "TotalsFit",
    "Trend",
    "calibrate",
    "calibrate_to_paper",
    "exam_goals",
    "forecast",
    "read_exam",
    "read_goals",
    "read_influence",
    "read_statements",
    "replicate",
    "simulate",
]
