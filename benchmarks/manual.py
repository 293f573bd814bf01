"""The manual's own models, so that what is measured is what a reader would paste."""

import re
from pathlib import Path
from typing import Any

DOCS = Path(__file__).resolve().parent.parent / "docs"


def defined_in(page: str) -> dict[str, Any]:
    """The names that the page's first Python block defines."""
    source = re.findall(r"^```python\n(.*?)^```", (DOCS / page).read_text(encoding="utf-8"), re.DOTALL | re.MULTILINE)[
        0
    ]
    exec(compile(source, f"<{page}>", "exec"), names := {"__name__": Path(page).stem})
    return names
