from importlib import import_module

from django.apps import AppConfig
from django.contrib.admin import apps as admin_apps


class WorkbenchConfig(AppConfig):
    name = "workbench"
    verbose_name = "Workbench"

    def ready(self) -> None:
        from workbench.queue.broker import nudge
        from workbench.runs.lifecycle import work_ready

        work_ready.connect(nudge)


class AdminConfig(admin_apps.AdminConfig):
    default = False  # so that "workbench" in the settings means the class above
    default_site = "workbench.admin.site.Site"

    def ready(self) -> None:
        super().ready()
        # Not in the package's __init__, which is imported while the site is still being made.
        import_module("workbench.admin.runs")
