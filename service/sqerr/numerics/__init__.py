"""Arrays in, numbers out. Nothing here knows of HTTP, pydantic or files."""
