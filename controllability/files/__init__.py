"""Reading trials and fits, and writing BIDS events."""
