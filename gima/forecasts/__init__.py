"""How long an exam takes."""
