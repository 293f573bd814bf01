"""What `celery -A config worker` loads."""

import os

import django

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "config.settings")
django.setup()  # the tasks are made from the installed families

from workbench.queue.worker import app  # noqa: E402

__all__ = ["app"]
