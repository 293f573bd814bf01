"""Choose between models by their confidence. The public names are in `__all__`, here and in `selection.bandits`."""

import lazy_loader

# The names are in __init__.pyi. Each is imported when it is first used, so that a short command starts quickly.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
__all__.remove("bandits")
