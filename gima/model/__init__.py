"""The model: internal actions, goals, their influence, and the simulator."""
