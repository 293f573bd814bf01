"""A run as one HTML file that opens with no server and no network."""

from functools import cache
from importlib.resources import files

from django.template.loader import render_to_string
from django.utils.safestring import SafeString

from workbench.models import Output, Run
from workbench.runs import outputs
from workbench.web.presenting import run_view, stored_table_view

REPORT_ROWS = 100


@cache
def _asset(name: str) -> SafeString:
    return SafeString(files("workbench").joinpath(f"static/workbench/{name}").read_text(encoding="utf-8"))


def offline_report(run: Run) -> str:
    assets = {
        "styles": _asset("site.css"),
        "scripts": [_asset("vendor/chart.js/chart.umd.min.js"), _asset("charts.js")],
        "licences": [_asset("vendor/chart.js/LICENSE.md"), _asset("vendor/chart.js/LICENSE-kurkle-color.md")],
    }
    sizes = outputs.sizes(run, Output.Kind.TABLE)
    tables = [stored_table_view(run, name, size, slice(REPORT_ROWS)) for name, size in sizes.items()]
    return render_to_string("workbench/report.html", run_view(run) | assets | {"tables": tables, "offline": True})
