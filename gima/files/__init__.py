"""Read exams, response times and influence matrices."""
