"""One client, over HTTP or in process."""

from sqerr.client.methods import Client

__all__ = ["Client"]
