"""The task, the learners and their simulation."""
