"""Read people's logs of what their models answered."""
