"""Words, numbers, dates and times, whoever wrote them."""
