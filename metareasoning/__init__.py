"""Decide how much to compute. The public names are those in `__all__`. Nothing here needs a database."""

import lazy_loader

# The names are in __init__.pyi. Each is imported when it is first used, so that a short command starts quickly.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
