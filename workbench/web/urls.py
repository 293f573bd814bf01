from django.contrib.auth.views import LoginView, LogoutView
from django.urls import path

from workbench.web import actions, compare, downloads, experiments, runs, sign_in, sweeps

urlpatterns = [
    path("", experiments.home, name="home"),
    path("sign-in/", LoginView.as_view(template_name="workbench/sign_in.html"), name="sign-in"),
    path("sign-in/<str:token>/", sign_in.sign_in_by_link, name="sign-in-link"),
    path("sign-out/", LogoutView.as_view(), name="sign-out"),
    path("experiments/<str:experiment>/", experiments.experiment_page, name="experiment"),
    path("experiments/<str:experiment>/example/", experiments.run_example, name="experiment-example"),
    path("experiments/<str:experiment>/preview/", experiments.experiment_preview, name="experiment-preview"),
    path("experiments/<str:experiment>/samples/<str:parameter>", downloads.sample_file, name="experiment-sample"),
    path("runs/", runs.run_list, name="runs"),
    path("runs/compare/", compare.compare, name="compare"),
    path("runs/<int:run_id>/", runs.run_page, name="run"),
    path("runs/<int:run_id>/status.json", runs.run_status, name="run-status"),
    path("runs/<int:run_id>/result.json", downloads.result_json, name="run-json"),
    path("runs/<int:run_id>/result.xlsx", downloads.workbook, name="run-xlsx"),
    path("runs/<int:run_id>/report.html", downloads.report, name="run-report"),
    path("runs/<int:run_id>/tables/<str:name>.csv", downloads.table_csv, name="run-csv"),
    path("runs/<int:run_id>/files/<str:name>", downloads.result_file, name="run-file"),
    path("runs/<int:run_id>/inputs/<str:parameter>", downloads.input_file, name="run-input"),
    path("runs/<int:run_id>/<str:action>/", actions.act, name="run-action"),
    path("sweeps/<int:sweep_id>/", sweeps.sweep_page, name="sweep"),
    path("sweeps/<int:sweep_id>/status.json", sweeps.sweep_status, name="sweep-status"),
    path("sweeps/<int:sweep_id>/summary.csv", sweeps.sweep_csv, name="sweep-csv"),
    path("sweeps/<int:sweep_id>/<str:action>/", sweeps.act_on_sweep, name="sweep-action"),
]
