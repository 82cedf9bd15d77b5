"""Files behind URLs, on servers that these tests start on loopback."""

import gzip
import io
import pickle
import re
import threading
import zipfile
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import ClassVar

import fsspec
import numpy as np
import pandas as pd
import pytest
from fsspec import AbstractFileSystem
from fsspec.implementations.memory import MemoryFileSystem

import sqerr
from sqerr.tables.storage.locations import location_of
from tests.support import as_json, command, free_port, refusal

SECRET = "s3cr3t"
SIGNED = f"?X-Amz-Credential=a%2Fb&X-Amz-Signature={SECRET}"
ROWS = pd.DataFrame({"y_true": [3, 5, 8], "y_pred": [2.5, 5, 10]})
NAMES = ["a.csv", "a.csv.gz", "a.jsonl", "a.json", "a.parquet", "a.arrow", "a.zip"]


class Files(SimpleHTTPRequestHandler):
    """Python's own server, which has no ranges, with ranges and failures to switch on."""

    def log_message(self, *_):
        pass

    def send_head(self):
        server = self.server
        server.answers -= 1
        server.paths.add(self.path)
        if server.answers < 0 and server.failure != "cut":
            return self.send_error(server.failure)
        if self.path.startswith("/moved/"):
            location = self.path.removeprefix("/moved") + SIGNED
            return self._send(302, b"", Location=location)
        path = Path(self.translate_path(self.path))
        if not path.is_file():
            return super().send_head()
        content = path.read_bytes()
        asked = re.fullmatch(r"bytes=(\d+)-(\d+)", self.headers["Range"] or "")
        if server.kind == "ranges" and asked:
            return self._send(206, content[int(asked[1]) : int(asked[2]) + 1])
        return self._send(
            200, content, **{"Accept-Ranges": "none"} if server.kind == "none" else {}
        )

    def _send(self, status, content, **headers):
        self.send_response(status)
        if self.server.kind != "no length":
            headers["Content-Length"] = len(content)
        for name, value in (headers | self.server.headers).items():
            self.send_header(name, value)
        self.end_headers()
        return io.BytesIO(content[:-3] if self.server.answers < 0 else content)


@pytest.fixture
def web(tmp_path):
    ROWS.to_csv(tmp_path / "a.csv", index=False)
    (tmp_path / "a.csv.gz").write_bytes(gzip.compress((tmp_path / "a.csv").read_bytes()))
    ROWS.to_json(tmp_path / "a.jsonl", orient="records", lines=True)
    ROWS.to_json(tmp_path / "a.json", orient="records")
    ROWS.to_parquet(tmp_path / "a.parquet")
    ROWS.to_feather(tmp_path / "a.arrow")
    with zipfile.ZipFile(tmp_path / "a.zip", "w") as archive:
        archive.write(tmp_path / "a.parquet", "a.parquet")
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(Files, directory=tmp_path)) as server:
        server.kind, server.answers, server.failure = "ranges", np.inf, None
        server.paths, server.headers = set(), {}
        server.url = f"http://127.0.0.1:{server.server_port}"
        server.handle_error = lambda *_: None  # a client may hang up once it has enough
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield server
        server.shutdown()


def url_of(name, base, query=""):
    return f"{'zip://*.parquet::' * name.endswith('.zip')}{base}/{name}{query}"


def everything_in(error):
    """Its text and that of every exception behind it, whether or not Python would print it."""
    if error is None:
        return ""
    return f"{error} {error!r} {everything_in(error.__cause__)} {everything_in(error.__context__)}"


@pytest.mark.parametrize("kind", ["ranges", "ignored", "none", "no length"])
def test_any_web_server_serves_any_format(web, kind):
    web.kind = kind
    for name in NAMES:
        assert sqerr.score(url_of(name, web.url, SIGNED)).sse == 4.25


@pytest.mark.parametrize("kind", ["ranges", "ignored"])
def test_a_file_of_several_blocks_is_read_anew_in_each_run(web, tmp_path, random, kind):
    web.kind = kind
    for _ in range(2):
        y_true, y_pred = random.normal(size=(2, 400_000))
        pd.DataFrame({"y_true": y_true, "y_pred": y_pred}).to_parquet(tmp_path / "big.parquet")
        mse = sqerr.score(f"{web.url}/big.parquet").mse
        assert mse == pytest.approx(np.mean((y_true - y_pred) ** 2))


@pytest.mark.parametrize("kind", ["ranges", "ignored"])
@pytest.mark.parametrize("failure", [403, 500, "cut"])
def test_whichever_request_fails_no_secret_shows_and_the_file_is_not_blamed(web, kind, failure):
    web.kind, web.failure = kind, failure
    cause = {403: "denied (403 Forbidden)", 500: "(500 Internal", "cut": "did not deliver"}[failure]
    with_password = web.url.replace("//", f"//me:{SECRET}@")
    urls = [url_of(name, with_password, SIGNED) for name in NAMES]
    for url in urls:
        web.answers = 100
        sqerr.score(url)
        for answers in range(100 - web.answers):
            web.answers = answers
            error = refusal(sqerr.score, url)
            assert SECRET not in everything_in(error)
            assert cause in str(error)


def test_the_signature_that_a_redirect_leads_to_does_not_show(web):
    assert sqerr.score(f"{web.url}/moved/a.csv").sse == 4.25
    web.answers, web.failure = 3, 403  # HEAD and its redirect, then the redirect of the next
    error = refusal(sqerr.score, f"{web.url}/moved/a.csv")
    assert ("403" in str(error), SECRET in everything_in(error)) == (True, False)


def test_what_is_kept_of_a_run_holds_no_secret(web, tmp_path):
    url = f"{web.url}/a.csv{SIGNED}"
    found = sqerr.evaluate(url)
    kept = [as_json(found), found.to_html(), found.to_markdown(), as_json(sqerr.summarize(url))]
    assert f"{web.url}/a.csv" in str(kept)
    assert SECRET not in str(kept)
    for flag in ("--join", "--report", "--config"):
        done = command("evaluate", tmp_path / "a.csv", flag, f"{web.url}/absent.csv{SIGNED}")
        assert (done.exit_code, SECRET in done.output) == (2, False)


def test_a_url_that_cannot_be_opened_is_named_without_its_secret(web):
    closed = f"127.0.0.1:{free_port()}"
    assert "no such file" in str(refusal(sqerr.score, f"{web.url}/absent.csv{SIGNED}"))
    for url in (
        f"http://{closed}/a.csv{SIGNED}",
        f"ftp://me:{SECRET}@{closed}/a.csv",
        f"nothing://me:{SECRET}@{closed}/a.csv{SIGNED}",
        f"zip://a.csv::{web.url}/a.csv{SIGNED}",
        f"{web.url}/a.unknown{SIGNED}",
    ):
        assert SECRET not in everything_in(refusal(sqerr.score, url))


@pytest.mark.parametrize(
    ("url", "name"),
    [
        ("https://me:secret@host/a.csv?signature=secret", "https://host/a.csv"),
        ("HTTPS://secret@host:8/a.csv?to=a@b&secret=a::secret", "HTTPS://host:8/a.csv"),
        ("https:/host/a.csv?secret", "https:/host/a.csv"),
        (" https://host/a.csv#secret", " https://host/a.csv"),
        ("sftp://me:se@cret@host:22/a@b.csv", "sftp://host:22/a@b.csv"),
        ("sftp://me:se/cr?et@host/a.csv", "sftp://host/a.csv"),
        ("abfs://runs@account/a.csv?sv=1&sig=se/cret", "abfs://runs@account/a.csv"),
        ("zip://a.csv::https://me:secret@host/a.zip?secret", "zip://a.csv::https://host/a.zip"),
        ("zip://a.csv::ftp://me:secret@host/a.zip", "zip://a.csv::ftp://host/a.zip"),
        ("zip://::s3://runs/a@b.zip", "zip://::s3://runs/a@b.zip"),
        ("sftp://host:22/a@b/part-?.csv", "sftp://host:22/a@b/part-?.csv"),
        ("s3://runs/d?y=1/*.csv", "s3://runs/d?y=1/*.csv"),
    ],
)
def test_a_name_is_the_url_without_its_secrets(url, name):
    location = pickle.loads(pickle.dumps(location_of(url)))
    assert (location.name, "secret" in repr(location)) == (name, False)


def test_a_web_servers_index_gives_a_glob_and_shows_a_table(web, tmp_path):
    (tmp_path / "t/day=1").mkdir(parents=True)
    ROWS.to_csv(tmp_path / "t/day=1/a.csv", index=False)
    assert sqerr.evaluate(f"{web.url}/t/*/*.csv", segments=["day"]).segments[0].value == "1"
    (tmp_path / "t/_delta_log").mkdir()
    for inside in ("*/*.csv", "day=1/a.csv"):
        assert "Delta table" in str(refusal(sqerr.score, f"{web.url}/t/{inside}"))


class Strict(MemoryFileSystem):
    """Like sftp, it takes no option that it does not know."""

    def __init__(self):
        super().__init__()

    @classmethod
    def _strip_protocol(cls, path):
        return super()._strip_protocol(path.removeprefix("strict://"))


@pytest.mark.parametrize("chain", ["", "simplecache::", "filecache::"])
def test_a_back_end_gets_no_options_and_keeps_no_old_files(chain):
    fsspec.register_implementation("strict", Strict)
    try:
        for error in (1, 2):
            Strict().pipe("/changing/a.csv", f"y_true,y_pred\n0,{error}\n".encode())
            assert sqerr.score(f"{chain}strict://changing").mse == error**2
    finally:
        Strict().rm("/changing", recursive=True)


class Keys(AbstractFileSystem):
    """Flat keys, listed by the rules of S3: a folder is whatever precedes a slash."""

    protocol = "keys"
    errors: ClassVar = {
        "run/a.csv": 1,
        "run//b.csv": 2,
        "run/day=1//c.csv": 4,
        "run//_tmp/d.csv": 8,
    }

    def find(self, path, detail):
        keys = [key for key in self.errors if key.startswith(f"{path}/")]
        return {key: self.info(key) for key in keys}

    def ls(self, path, detail):
        steps = {key.removeprefix(f"{path}/").split("/")[0] for key in self.find(path, True)}
        return [self.info(f"{path}/{step}") for step in steps]

    def info(self, path):
        if path not in self.errors and not self.find(path, True):
            raise FileNotFoundError(path)
        return {"name": path, "size": 1, "type": "file" if path in self.errors else "directory"}

    def open(self, path, mode):
        return io.BytesIO(f"y_true,y_pred\n0,{self.errors[path]}\n".encode())


@pytest.mark.parametrize(
    ("path", "sse"),
    [("run", 21), ("run/*/", 16), ("run/*.csv", 5), ("run/*/*.csv", 16), ("run/**/*.csv", 21)],
)
def test_two_slashes_in_a_key_count_as_one(path, sse):
    fsspec.register_implementation("keys", Keys)
    assert sqerr.score(f"keys://{path}").sse == sse


@pytest.mark.parametrize("kind", ["ranges", "none"])
def test_a_signed_url_arrives_byte_for_byte(web, kind):
    web.kind = kind
    query = "?k=a%2Fb%2fc%3D%7E+%20&f=a%3B%22b%22&e="
    for name in NAMES:
        assert sqerr.score(url_of(name, web.url, query)).sse == 4.25
    assert web.paths == {f"/{name}{query}" for name in NAMES}
    web.paths.clear()
    assert sqerr.score(f"{web.url}/moved/a.csv").sse == 4.25
    assert {path for path in web.paths if path.startswith("/a.csv")} == {f"/a.csv{SIGNED}"}


def test_what_a_url_cannot_hold_is_escaped(web, tmp_path):
    ROWS.to_csv(tmp_path / "Zürich 100%.csv")
    assert sqerr.score(f"{web.url}/Zürich 100%.csv").sse == 4.25
    assert "/Z%C3%BCrich%20100%25.csv" in web.paths


@pytest.mark.parametrize("kind", ["ranges", "ignored", "no length"])
def test_gzip_is_known_by_its_content(web, tmp_path, kind):
    web.kind = kind
    (tmp_path / "unpacked.csv.gz").write_bytes((tmp_path / "a.csv").read_bytes())
    assert sqerr.score(f"{web.url}/unpacked.csv.gz").sse == 4.25
    web.headers = {"Content-Encoding": "gzip"}
    assert sqerr.score(f"{web.url}/a.csv.gz").sse == 4.25
    for name in ["a.csv", "a.csv.gz"] + ["a.parquet"] * (kind != "ranges"):
        (tmp_path / name).write_bytes(gzip.compress((tmp_path / name).read_bytes()))
        assert sqerr.score(f"{web.url}/{name}").sse == 4.25
