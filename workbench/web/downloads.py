"""Everything is sent as an attachment, so that nobody's content is ever shown as one of our pages."""

import io

from django.http import FileResponse, Http404, HttpRequest
from django.shortcuts import get_object_or_404
from django.views.decorators.http import require_safe

from workbench.models import Output, Run
from workbench.plugins.parameters import describe
from workbench.runs import export, outputs, stored_files
from workbench.runs.workbook import as_xlsx
from workbench.web.access import find_experiment, visible_run
from workbench.web.report import offline_report


def attachment(content: bytes, name: str, content_type: str = "application/octet-stream") -> FileResponse:
    return FileResponse(io.BytesIO(content), as_attachment=True, filename=name, content_type=content_type)


def _run_with(request: HttpRequest, run_id: int, kind: str, name: str) -> Run:
    run = visible_run(request, run_id)
    get_object_or_404(run.outputs.only("pk", "run"), kind=kind, name=name)
    return run


@require_safe
def result_json(request: HttpRequest, run_id: int) -> FileResponse:
    text = export.as_json(visible_run(request, run_id))
    return attachment(text.encode(), f"run-{run_id}.json", "application/json")


@require_safe
def workbook(request: HttpRequest, run_id: int) -> FileResponse:
    content = as_xlsx(visible_run(request, run_id, state=Run.State.DONE))
    return attachment(
        content, f"run-{run_id}.xlsx", "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"
    )


@require_safe
def report(request: HttpRequest, run_id: int) -> FileResponse:
    page = offline_report(visible_run(request, run_id, state=Run.State.DONE))
    return attachment(page.encode(errors="replace"), f"run-{run_id}-report.html", "text/html; charset=utf-8")


@require_safe
def table_csv(request: HttpRequest, run_id: int, name: str) -> FileResponse:
    table = outputs.table(_run_with(request, run_id, Output.Kind.TABLE, name), name)
    return attachment(export.as_csv(table), f"run-{run_id}-{name}.csv", "text/csv; charset=utf-8")


@require_safe
def result_file(request: HttpRequest, run_id: int, name: str) -> FileResponse:
    return attachment(outputs.file(_run_with(request, run_id, Output.Kind.FILE, name), name), name)


@require_safe
def input_file(request: HttpRequest, run_id: int, parameter: str) -> FileResponse:
    file = stored_files.read(get_object_or_404(visible_run(request, run_id).files, parameter=parameter))
    return attachment(file.content, file.name)


@require_safe
def sample_file(request: HttpRequest, experiment: str, parameter: str) -> FileResponse:
    marks = {spec.name: spec.file for spec in describe(find_experiment(experiment).parameters)}
    if not (mark := marks.get(parameter)) or not (make := mark.sample or mark.example):
        raise Http404
    file = make()
    return attachment(file.content, file.name)
