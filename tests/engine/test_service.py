import socket

import pytest

import sqerr
from tests.tables.test_urls import everything_in


@pytest.mark.parametrize(
    "url", ["http://me:secret@{}", "http://{}/?key=secret", "me:secret@{}", "{}?key=secret"]
)
def test_no_error_holds_a_secret_of_the_url(url):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        url = url.format(f"127.0.0.1:{deaf.getsockname()[1]}")
        with pytest.raises(sqerr.SqerrError) as caught:
            sqerr.Client(url, retries=0).score(y_true=[1], y_pred=[2])
    assert "secret" not in everything_in(caught.value)
