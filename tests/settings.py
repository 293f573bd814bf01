"""The real settings, kept away from the user's own data folder."""

import atexit
import os
import re
import shutil
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
PLUGIN = ROOT / "tests" / "plugin"

_home = tempfile.mkdtemp(prefix="gima-lab-tests-")
atexit.register(shutil.rmtree, _home, ignore_errors=True)
for _name in list(os.environ):
    if _name == "REDIS_URL" or (
        _name.startswith("GIMA_LAB_") and _name not in ("GIMA_LAB_REFERENCE_DATA", "GIMA_LAB_CHROMIUM")
    ):
        del os.environ[_name]
os.environ["GIMA_LAB_HOME"] = _home
os.environ.setdefault(
    "NUMBA_CACHE_DIR", str(ROOT / ".pytest_cache" / "kernels")
)  # compile once, not once for each test
sys.path.append(str(PLUGIN))

from config.settings import *  # noqa: E402, F403
from config.settings import DATABASES  # noqa: E402

if "sqlite" in DATABASES["default"]["ENGINE"]:  # a file, as in real use: threads cannot share one in memory
    DATABASES["default"]["TEST"] = {"NAME": str(Path(_home) / "test.sqlite3")}
PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]

# The manual's models, saved as it says. Only this process has them, so that others start without numba.
GIMA_LAB_PLUGINS = PLUG_IN_FILES = [Path(_home) / "bandit.py", Path(_home) / "diffusion.py"]
for _path, _page in zip(PLUG_IN_FILES, ("models.md", "tutorial.md"), strict=True):
    _text = (ROOT / "docs" / _page).read_text(encoding="utf-8")
    _path.write_text(re.findall(r"^```python\n(.*?)^```", _text, re.DOTALL | re.MULTILINE)[0], encoding="utf-8")
