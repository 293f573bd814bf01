"""The admin, and the classes from which a family makes its own pages there."""

from workbench.admin.named import NamedAdmin, NamedForm, OpenAdmin

__all__ = ["NamedAdmin", "NamedForm", "OpenAdmin"]
