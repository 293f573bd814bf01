from django.apps import AppConfig
from django.contrib.admin import apps as admin_apps


class WorkbenchConfig(AppConfig):
    name = "workbench"
    verbose_name = "Workbench"

    def ready(self) -> None:
        from workbench.queue.broker import nudge
        from workbench.runs.lifecycle import work_ready

        work_ready.connect(nudge)


class AdminConfig(admin_apps.SimpleAdminConfig):
    """Its pages are found with the URLs, which most commands never load."""

    default = False  # so that "workbench" in the settings means the class above
    default_site = "workbench.admin.site.Site"
