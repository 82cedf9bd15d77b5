"""Finish a summary into an answer: its figures, verdicts, gate and notes."""
