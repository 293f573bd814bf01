"""Run an experiment from Python, with no database."""

from typing import Any

import workbench


def run(experiment: str, /, file: Any = None, **parameters: Any) -> workbench.Result:
    """As the command `metareasoning EXPERIMENT`, with nothing recorded. `file` is a path or a pandas frame."""
    from metareasoning.experiments import family

    return workbench.run(family.experiment(experiment), file, **parameters)
