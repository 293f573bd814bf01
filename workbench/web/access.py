"""The one way that a view gets at runs, so that nobody reaches another's."""

from typing import Any

from django.db.models import Q
from django.http import Http404, HttpRequest
from django.shortcuts import get_object_or_404

from workbench.models import Run, RunFile, RunQuerySet
from workbench.plugins.contract import Experiment
from workbench.plugins.registry import registry
from workbench.runs.lifecycle import mark_dead_commands


def visible_runs(request: HttpRequest) -> RunQuerySet:
    mark_dead_commands()
    return Run.objects.visible_to(request.user).select_related("owner")


def visible_run(request: HttpRequest, run_id: int, **conditions: str) -> Run:
    return get_object_or_404(visible_runs(request), pk=run_id, **conditions)


def search(runs: RunQuerySet, words: str) -> RunQuerySet:
    for word in words.replace("\0", "").split()[:10]:
        in_files = RunFile.objects.filter(name__icontains=word).values("run")
        found = Q(pk__in=in_files)
        for field in ("experiment", "headline", "params", "error"):
            found |= Q(**{f"{field}__icontains": word})
        runs = runs.filter(found | Q(pk=word) if word.isascii() and word.isdigit() else found)
    return runs


def find_experiment(name: str) -> Experiment[Any]:
    if name not in registry().experiments:
        raise Http404
    return registry().experiments[name]
