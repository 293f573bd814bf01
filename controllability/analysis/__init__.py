"""What trials and fits say about behaviour, response times and stress."""
