from .calibration.choice import calibrate
from .calibration.cycles.fitted import Calibration
from .calibration.cycles.report import TimesFit
from .calibration.items.calibration import ItemCalibration
from .calibration.items.report import ItemsFit
from .calibration.totals import TotalsCalibration, TotalsFit
from .files.exams import read_exam, read_statements
from .files.influence import read_goals, read_influence
from .forecasts.choice import forecast
from .forecasts.limits import Forecast
from .model.architecture import ACTIONS, EXAM_ARCHITECTURE, Action, Architecture
from .model.goals import Goal, exam_goals
from .model.influence import CALIBRATED, NEUTRAL, REFITTED, Influence
from .model.question_paper import QuestionPaper
from .model.reflective import REFLECTIVE
from .model.simulator import Learning, Round, Simulator
from .model.statements import PAPER_STATEMENTS, Question
from .paper.fitting import PaperFit, calibrate_to_paper
from .paper.replication import Replication, replicate
from .simulation.study import Study, simulate
from .simulation.trends import Trend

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
