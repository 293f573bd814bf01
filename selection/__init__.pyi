from . import bandits as bandits
from .cascades.live import Cascade, Decision
from .cascades.monitor import Monitor
from .notebook import run
from .outputs import outputs_table
from .router import Choice, Router

__all__ = ["Cascade", "Choice", "Decision", "Monitor", "Router", "outputs_table", "run"]
