"""What every model family shares.

docs/api.md lists the public modules and their names, and the rest is private.
Importing this package needs no Django set-up.
"""

import lazy_loader

# The names are in __init__.pyi. Each is imported when it is first used, so that a short command starts quickly.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
__all__ = [name for name in __all__ if name not in ("compute", "intervals", "reading")]
