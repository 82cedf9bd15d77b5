"""CSV as people save it: the result of the clean file, or a refusal with the line and the cure."""
