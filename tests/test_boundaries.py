"""What import-linter cannot see: the names that families import, and a system that is not POSIX."""

import ast
import importlib
import subprocess
import sys

import pytest
from django.conf import settings

from tests.settings import ROOT

LIKE_WINDOWS = """
import os, signal, sys, pytest, psycopg, celery, playwright.sync_api, joblib
for name in ("SIGKILL", "SIGSTOP", "SIGCONT", "SIGHUP"):
    delattr(signal, name)
for name in ("killpg", "getpgid", "geteuid", "waitid", "wait4", "sched_getaffinity", "register_at_fork"):
    if hasattr(os, name):
        delattr(os, name)
sys.exit(pytest.main(["--collect-only", "-q", "-p", "no:cacheprovider"]))
"""


@pytest.mark.parametrize("family", settings.GIMA_LAB_FAMILIES)
def test_a_family_imports_only_public_names(family):
    nodes = (node for path in (ROOT / family).rglob("*.py") for node in ast.walk(ast.parse(path.read_bytes())))
    imports = [node for node in nodes if isinstance(node, ast.ImportFrom) and node.module.startswith("workbench")]
    used = {(node.module, alias.name) for node in imports for alias in node.names}
    assert used
    assert {(module, name) for module, name in used if name not in importlib.import_module(module).__all__} == set()


@pytest.mark.posix
def test_the_suite_is_collected_without_posix_signals_and_process_groups():
    done = subprocess.run([sys.executable, "-c", LIKE_WINDOWS], cwd=ROOT, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout[-2_000:] + done.stderr[-2_000:]
