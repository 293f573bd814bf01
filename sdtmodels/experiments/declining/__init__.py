"""The experiments on declining hard trials."""
