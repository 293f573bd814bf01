"""Where the brain tracks controllability. These modules import nilearn, which is optional, only when called."""
