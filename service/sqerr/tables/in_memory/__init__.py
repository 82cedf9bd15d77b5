"""What a Python caller holds: frames as tables, and arrays as the fields of a request."""
