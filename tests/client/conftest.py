import pytest

from sqerr import Client


@pytest.fixture(params=["in process", "http"])
def any_client(request, server):
    with Client(server.url if request.param == "http" else None) as client:
        yield client
