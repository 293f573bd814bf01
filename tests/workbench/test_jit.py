import os
import subprocess
import sys

import pytest


def answer(folder, home):
    environment = {name: value for name, value in os.environ.items() if name != "NUMBA_CACHE_DIR"}
    code = "import outer; print(outer.outer(), sum(outer.outer.stats.cache_hits.values()))"
    command = [sys.executable, "-B", "-c", code]
    return subprocess.check_output(
        command, cwd=folder, env=environment | {"GIMA_LAB_HOME": str(home)}, text=True
    ).split()


@pytest.mark.slow
def test_the_cache_is_used_follows_edits_in_other_files_and_is_optional(tmp_path):
    inner = "from workbench import kernel\n@kernel\ndef inner(): return {}\n"
    (tmp_path / "outer.py").write_text("from inner import inner, kernel\n@kernel\ndef outer(): return inner()\n")
    (tmp_path / "inner.py").write_text(inner.format(1))
    assert [answer(tmp_path, tmp_path / "home") for _ in range(2)] == [["1", "0"], ["1", "1"]]
    (tmp_path / "inner.py").write_text(inner.format(2))
    assert answer(tmp_path, tmp_path / "home") == ["2", "0"]
    assert answer(tmp_path, tmp_path / "inner.py" / "not a folder") == ["2", "0"]
