"""The Python adapter turns a call's arguments into a dataset and options."""
