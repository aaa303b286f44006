"""Reading log files of any size."""
