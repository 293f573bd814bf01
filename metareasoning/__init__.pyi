from .anytime.policy import StoppingPolicy
from .notebook import run
from .search.rule import PruningRule

__all__ = ["PruningRule", "StoppingPolicy", "run"]
