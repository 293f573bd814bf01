"""The 17 measures of metacognition that Rahnev (2025) compares, and five in bits.

The public names are those in `__all__`. Nothing here needs a database.
"""

from sdtmodels.measures.table import MEASURES, measure

__all__ = ["MEASURES", "measure"]
