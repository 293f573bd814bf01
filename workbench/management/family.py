"""A family's command, made from the declarations of its experiments."""

import argparse
from typing import Any

from django.core.management import CommandParser

from workbench.accounts import command_line_user
from workbench.management.base import Parser, WorkbenchCommand, add_running_options
from workbench.management.running import check_options, see_through
from workbench.plugins.contract import Experiment
from workbench.plugins.execution import DEFAULT_SEED
from workbench.plugins.parameters import ParameterSpec, as_text, describe, is_name, split_list
from workbench.plugins.registry import registry
from workbench.reading import InputFile
from workbench.reading.bundles import from_paths
from workbench.runs.sweeps import parse_axes, prepare_runs, submit_runs

__all__ = ["FamilyCommand"]


class FamilyCommand(WorkbenchCommand):
    """Every family gets this on the command line. An app subclasses it to be found by `call_command` too."""

    family = ""

    def __init__(self, *args: Any, family: str = "", **options: Any) -> None:
        super().__init__(*args, **options)
        self._family = registry().families[family or self.family]
        self.help = self._family.purpose

    def add_arguments(self, parser: CommandParser) -> None:
        choices = parser.add_subparsers(dest="experiment", required=True, parser_class=Parser)
        for experiment in self._family.experiments:
            title = experiment.title.replace("%", "%%")
            own = choices.add_parser(experiment.name.partition(".")[2], help=title, description=experiment.title)
            for spec in describe(experiment.parameters):
                _add_parameter(own, spec)
            shared = own.add_argument_group("options of every experiment")
            shared.add_argument("--seed", type=int, default=DEFAULT_SEED, metavar="N", help="Default: %(default)s")
            shared.add_argument("--user", metavar="NAME", help="The account that owns the run and its stored names")
            shared.add_argument(
                "--sweep", nargs="+", action="extend", metavar="NAME=A,B,C", help="Make a run for every combination"
            )
            add_running_options(shared)

    def work(self, **options: Any) -> None:
        experiment: Experiment[Any] = registry().experiment(f"{self._family.name}.{options['experiment']}")
        values = {
            spec.name: _value(spec, options[spec.name])
            for spec in describe(experiment.parameters)
            if options.get(spec.name) is not None and not (spec.file and options[spec.name] == [])
        }
        axes = parse_axes(options["sweep"] or ())
        requests = prepare_runs(experiment, values, axes, command_line_user(options["user"]), options["seed"])
        check_options(options)
        see_through(self, experiment, lambda inline: submit_runs(requests, axes, inline=inline), options)


def _add_parameter(parser: argparse.ArgumentParser, spec: ParameterSpec) -> None:
    details = [
        spec.unit,
        "comma-separated" if spec.is_list else "",
        spec.limits,
        f"one of {', '.join(map(str, spec.choices))}" if spec.choices else "",
        f"default: {as_text(spec.default)}" if as_text(spec.default) else "",
    ]
    text = (spec.meaning + (f" ({'; '.join(filter(None, details))})" if any(details) else "")).replace("%", "%%")
    # Values stay text here, so that pydantic checks them the same way for every kind of caller.
    if spec.name == "file":
        parser.add_argument("file", nargs="*", metavar="FILE", help=f"{text}. Several files, or a folder, are joined")
    elif spec.kind is bool and not spec.is_list:
        parser.add_argument(spec.flag, action=argparse.BooleanOptionalAction, help=text)
    else:
        kind = {int: "N", float: "X"}.get(spec.kind, "NAME")
        if spec.file:
            kind = "NAME_OR_FILE" if spec.file.or_name else "FILE"
        action = "append" if spec.widget.repeatable else "store"
        parser.add_argument(spec.flag, action=action, metavar=f"{kind},…" if spec.is_list else kind, help=text)


def _value(spec: ParameterSpec, given: Any) -> Any:
    if spec.file and isinstance(given, list):
        return from_paths(given) if len(given) > 1 else _value(spec, given[0])
    if spec.file and not (spec.file.or_name and is_name(given)):
        return InputFile.from_path(given)
    if spec.widget.repeatable and isinstance(given, list):
        return [item for text in given for item in split_list(text)]
    return split_list(given) if spec.is_list and isinstance(given, str) else given
