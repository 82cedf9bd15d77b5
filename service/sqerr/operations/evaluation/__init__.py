"""What evaluate, summarize and merge share."""
