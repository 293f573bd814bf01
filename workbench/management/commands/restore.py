from pathlib import Path
from typing import Any

from django.core.management import CommandParser
from django.utils import timezone

from workbench.errors import InputError, counted
from workbench.home import data_folder
from workbench.management.base import WorkbenchCommand
from workbench.management.terminal import printable
from workbench.models import Run


class Command(WorkbenchCommand):
    help = "Put a backup in the place of everything that is stored. It is safe while serving."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("file", type=Path, metavar="FILE", help="From `backup`, or any release's SQLite database")
        parser.add_argument("--replace", action="store_true", help="Confirm, if this database is in use")

    def work(self, **options: Any) -> None:
        from workbench import backups

        if (in_use := backups.is_in_use()) and not options["replace"]:
            raise InputError(
                f"This database is in use, with {counted(Run.objects.count(), 'run')}. Give --replace to put the "
                "backup in its place. What it holds now is then backed up first."
            )
        with backups.checked(options["file"]) as path:
            if in_use:
                data_folder().mkdir(mode=0o700, parents=True, exist_ok=True)
                backups.back_up(
                    earlier := data_folder() / f"before-restore-{timezone.now():%Y-%m-%d-%H%M%S.%f}.sqlite3"
                )
                self.stdout.write(printable(f"What was here is kept in {earlier}."))
            backups.restore(path)
        self.stdout.write(printable(f"Restored {options['file']}, with {counted(Run.objects.count(), 'run')}."))
