"""Playing a run on Dask. The process that starts it keeps the queue, the budget and the store."""
