"""sqerr's own server, logging and metrics around a route that only reads the body."""

import flask

from sqerr.cli import main
from sqerr.web.bodies import BUFFERED_BODY


def read_the_body(*_):
    return flask.Response(b"%d" % len(flask.request.environ.pop(BUFFERED_BODY)))


def load_with_bare_routes(server, load):
    from sqerr.web import app

    app.operate = read_the_body
    return load(server)


if __name__ == "__main__":
    from sqerr.web.server import _Server

    _Server.load = lambda server, load=_Server.load: load_with_bare_routes(server, load)
    main()
