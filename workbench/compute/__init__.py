"""Compiled loops, threads and random streams."""

from workbench.compute.jit import inlined, kernel
from workbench.compute.streams import stream
from workbench.compute.threads import map_in_order

__all__ = ["inlined", "kernel", "map_in_order", "stream"]
