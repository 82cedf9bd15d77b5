"""The rows of tables, gathered into batches that an operation can take."""
