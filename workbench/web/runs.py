"""The list of runs, and a run's page."""

from typing import Any

from django.core.paginator import Paginator
from django.http import Http404, HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import render
from django.views.decorators.http import require_safe

from workbench.models import Output, Run, Step
from workbench.plugins.registry import registry
from workbench.runs import lifecycle, outputs
from workbench.web.access import search, visible_run, visible_runs
from workbench.web.presenting import ROWS_PER_PAGE, rows_of, run_view, table_view

RUNS_PER_PAGE = 25


@require_safe
def run_list(request: HttpRequest) -> HttpResponse:
    filters = {name: request.GET.get(name, "").replace("\0", "") for name in ("q", "state", "experiment")}
    exact = {name: value for name, value in filters.items() if value and name != "q"}
    runs = search(visible_runs(request).filter(**exact), filters["q"])
    context = {
        "page": Paginator(runs, RUNS_PER_PAGE).get_page(request.GET.get("page")),
        "filters": filters,
        "filtered": any(filters.values()),
        "states": Run.State.values,
        "experiments": registry().experiments,
    }
    return render(request, "workbench/run_list.html", context)


@require_safe
def run_page(request: HttpRequest, run_id: int) -> HttpResponse:
    run = visible_run(request, run_id)
    context = run_view(run) | _table_page(request, run) | {"files": outputs.sizes(run, Output.Kind.FILE)}
    return render(request, "workbench/run.html", context)


@require_safe
def run_status(request: HttpRequest, run_id: int) -> JsonResponse:
    run = visible_run(request, run_id)
    progress = lifecycle.progress(run)
    if run.state == Run.State.QUEUED:
        text = "Waiting for a worker."
    elif progress["chunks"]:
        text = f"{progress['finished']:,} of {progress['chunks']:,} chunks are done."
    elif run.steps.filter(kind=Step.Kind.SPLIT).exists():
        text = "Starting. An experiment's first run compiles its model, which can take half a minute."
    else:
        text = "Working."
    text = f"Round {progress['round']}: {text}" if run.round else text
    return JsonResponse({"state": run.state, "active": run.is_active, "text": text} | progress)


def _table_page(request: HttpRequest, run: Run) -> dict[str, Any]:
    sizes = outputs.sizes(run, Output.Kind.TABLE)
    if not sizes:
        return {}
    name = request.GET.get("table") or next(iter(sizes))
    if name not in sizes:
        raise Http404
    page = Paginator(range(sizes[name]), ROWS_PER_PAGE).get_page(request.GET.get("page"))
    return {"table_sizes": sizes, "table": table_view(outputs.table(run, name), rows_of(page)), "page": page}
