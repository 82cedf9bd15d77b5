"""Where files are and how their bytes are opened. Nothing here knows of columns."""
