"""A confidence study's file: its codes, its exclusions, and what in it could mislead."""
