"""The `gima-lab` command."""

import errno
import gc
import os
import sys


def main() -> None:
    gc.set_threshold(100_000)  # start-up and large files make many objects that all live on
    # An installed command must not pick up another project's settings from the shell.
    os.environ["DJANGO_SETTINGS_MODULE"] = "config.settings"
    for stream in (sys.stdout, sys.stderr):
        if hasattr(stream, "reconfigure"):
            stream.reconfigure(errors="replace")  # a terminal that lacks ′ must not lose the rest
    try:
        _execute()
    except BrokenPipeError:  # as in `gima-lab runs list | head`
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        sys.exit(1)
    except BaseException as error:
        if _is_interruption(error):
            sys.exit(130)
        if isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
            sys.exit(f"Error: {error.strerror}. Free some space, and try again.")
        raise
    finally:
        gc.freeze()  # or Python would spend up to a second tidying numba's objects, only to exit


def _is_interruption(error: BaseException | None) -> bool:
    """Ctrl-C in the middle of an import can come out as another error."""
    while error and not isinstance(error, KeyboardInterrupt | SystemExit):
        error = error.__cause__ or error.__context__
    return isinstance(error, KeyboardInterrupt)


def _execute() -> None:
    from django.conf import settings
    from django.core.exceptions import ImproperlyConfigured

    from workbench.management.utility import Utility

    try:
        _ = settings.INSTALLED_APPS
    except ImproperlyConfigured as error:
        print(f"Error: {error}", file=sys.stderr)
        sys.exit(2)
    Utility(sys.argv).execute()
