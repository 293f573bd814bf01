"""Find the model families: those in the settings, and those that other packages advertise."""

import logging
from collections.abc import Container
from dataclasses import dataclass, field
from functools import cache
from importlib.metadata import EntryPoint, entry_points
from typing import Any

from django.conf import settings
from django.core.management import get_commands

from workbench.errors import InputError, suggest
from workbench.plugins.contract import Experiment, Family

ENTRY_POINT_GROUP = "gima_lab.families"

logger = logging.getLogger(__name__)


@dataclass
class Registry:
    families: dict[str, Family] = field(default_factory=dict)
    failures: dict[str, str] = field(default_factory=dict)  # why each broken plug-in did not load

    @property
    def experiments(self) -> dict[str, Experiment[Any]]:
        return {member.name: member for family in self.families.values() for member in family.experiments}

    def experiment(self, name: str) -> Experiment[Any]:
        if name not in self.experiments:
            raise InputError(f"The experiment {name} is not installed here. {suggest(name, self.experiments)}")
        return self.experiments[name]

    def load_experiments(self, families: Container[str]) -> None:
        """So that a worker's first run does not pay for imports and compiling."""
        for name, experiment in self.experiments.items():
            try:
                if name.partition(".")[0] in families:
                    experiment.load()
            except Exception:  # its own runs will fail with the reason, and the others must go on
                logger.exception("%s did not load.", name)


@cache
def registry() -> Registry:
    found = Registry()
    built_in = [EntryPoint(app, f"{app}.experiments:family", ENTRY_POINT_GROUP) for app in settings.GIMA_LAB_FAMILIES]
    for point in (*built_in, *entry_points(group=ENTRY_POINT_GROUP)):
        source = point.name
        try:
            family = point.load()
            if not isinstance(family, Family):
                raise TypeError("it is not a workbench.Family")
            if family.name in found.families or get_commands().get(family.name, source) != source:
                raise ValueError(f"the name '{family.name}' is taken")
            found.families[family.name] = family
        except (Exception, SystemExit) as error:  # one broken plug-in must not take the others down
            found.failures[source] = f"{type(error).__name__}: {error}"
            logger.warning("The plug-in '%s' did not load. %s", source, found.failures[source])
    return found
