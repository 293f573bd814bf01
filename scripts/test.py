#!/usr/bin/env python3
"""Install GIMA Lab with its development tools, and run every test. Any arguments go to pytest instead."""

import os
import sys

from _environment import ROOT, hand_over, install

if __name__ == "__main__":
    install("dev")
    os.chdir(ROOT)
    # One more process than there are cores, since many tests wait for servers.
    everything = ["--numprocesses", str(min((os.cpu_count() or 1) + 1, 6)), "--dist", "worksteal"]
    hand_over("-m", "pytest", *(sys.argv[1:] or everything))
