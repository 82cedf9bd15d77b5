"""The form on the docs page: its layout, its routes, and the command that does the same."""
