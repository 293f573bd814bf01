"""Run an experiment from Python, with no database."""

from typing import Any

import workbench


def brain(trials: Any = None, scans: Any = None, **parameters: Any) -> workbench.Result:
    """As the command `controllability brain`, with nothing recorded. `trials` is a path or a pandas frame."""
    from controllability.experiments import family

    return workbench.run(family.experiment("brain"), trials, scans=scans and str(scans), **parameters)
