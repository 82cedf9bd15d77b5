"""Files to batches to summaries, in this process or on Dask."""
