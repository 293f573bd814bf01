"""Rival models of how confidence is made.

The public names are those in `__all__`. Nothing here needs a database.
"""

from sdtmodels.confidence.catalogue import MODELS, rating_chances
from sdtmodels.confidence.fitting import Fit, fit

__all__ = ["MODELS", "Fit", "fit", "rating_chances"]
