"""The figures behind evaluate, in a form that merges."""
