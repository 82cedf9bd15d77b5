"""The server runs a WSGI app within limits on time and memory. It knows nothing of evaluation."""
