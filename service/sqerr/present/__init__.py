"""A result as text, Markdown or HTML."""
