"""The stored form of a summary. Users keep these, so every format once released must open."""
