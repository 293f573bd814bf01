"""Run import-linter on rules that follow from GIMA_LAB_FAMILIES, so that a new family is held to them unasked."""

import configparser
import os
import pkgutil
import sys
import tempfile
from pathlib import Path

from importlinter.cli import lint_imports
from make_reference import PUBLIC_MODULES

ROOT = Path(__file__).resolve().parent.parent
SERVICES = ["sdtmodels.metad", "selection.bandits"]
# All other modules of a family are its science.
WITH_DJANGO = {"admin", "apps", "experiments", "management", "migrations", "models", "built_ins"}


def rules(families: list[str]) -> dict[str, dict[str, str]]:
    modules = [(name, module.name) for name in families for module in pkgutil.iter_modules([str(ROOT / name)])]
    science = [f"{name}.{module}" for name, module in modules if module not in WITH_DJANGO]
    shared = ["workbench.plugins.execution", "workbench.compute", "workbench.inference", "workbench.reading"]
    public = [module for module in PUBLIC_MODULES if module.startswith("workbench.")]
    return {
        "importlinter": {
            "root_packages": "\n".join(["config", "workbench", *families]),
            "include_external_packages": "True",
        },
        "importlinter:contract:layers": {
            "name": "Families import the workbench, never the reverse, and only each other's services",
            "type": "layers",
            "layers": "\n".join(["config", " | ".join(families), "workbench"]),
            "ignored_imports": "\n".join(f"{name}.** -> {service}" for name in families for service in SERVICES),
            "unmatched_ignored_imports_alerting": "none",
        },
        "importlinter:contract:public": {
            "name": "Families import only the workbench's public modules, as a plug-in would",
            "type": "forbidden",
            "source_modules": "\n".join(families),
            "forbidden_modules": "workbench.*",
            "allow_indirect_imports": "True",
            "ignored_imports": "\n".join(
                f"{name}{inner} -> {module}" for name in families for inner in ("", ".**") for module in public
            ),
            "unmatched_ignored_imports_alerting": "none",
        },
        "importlinter:contract:queue": {
            "name": "The queue's modules form a line",
            "type": "layers",
            "containers": "workbench.queue",
            "layers": "worker\nsweeper\nbroker\ncelery_app",
        },
        "importlinter:contract:science": {
            "name": "The science, the contract and the reader import no Django",
            "type": "forbidden",
            "source_modules": "\n".join([*science, *shared]),
            "forbidden_modules": "django",
        },
    }


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        os.environ["GIMA_LAB_HOME"] = folder  # the settings make a secret key there
        from config.settings import GIMA_LAB_FAMILIES

        parser = configparser.ConfigParser()
        parser.read_dict(rules(GIMA_LAB_FAMILIES))
        with (path := Path(folder) / "rules.ini").open("w") as file:
            parser.write(file)
        sys.exit(lint_imports(str(path), no_cache=True))
