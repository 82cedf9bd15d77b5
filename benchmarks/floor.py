"""sqerr's own server, logging and metrics around a Flask route that only reads the body."""

from unittest import mock

import flask

from sqerr.cli import main


def read_the_body(*_):
    return str(len(flask.request.environ.pop("sqerr.body")))


if __name__ == "__main__":
    with (
        mock.patch("sqerr.web.app.operate", read_the_body),
        mock.patch("sqerr.web.app.Shortcut", lambda app: app),
    ):
        main()
