"""Against a real S3 server on loopback. It needs SeaweedFS's `weed`, which .ci/run installs."""

import json
import shutil
import subprocess

import pandas as pd
import pytest
import s3fs

import sqerr
from tests.support import SQERR, free_port, wait_until

pytestmark = pytest.mark.skipif(not shutil.which("weed"), reason="SeaweedFS is not installed")
KEY, SECRET = "tester", "not-a-secret"


@pytest.fixture(scope="module")
def endpoint(tmp_path_factory):
    folder = tmp_path_factory.mktemp("weed")
    user = {
        "name": KEY,
        "credentials": [{"accessKey": KEY, "secretKey": SECRET}],
        "actions": ["Admin", "Read", "Write", "List"],
    }
    (folder / "users.json").write_text(json.dumps({"identities": [user]}))
    parts = ("master", "volume", "filer", "s3")
    ports = {f"{part}.port{kind}": free_port() for part in parts for kind in ("", ".grpc")}
    flags = [f"-{name}={port}" for name, port in ports.items()]
    flags += ["-ip=127.0.0.1", "-ip.bind=127.0.0.1", "-s3", "-s3.config=users.json", "-dir=."]
    flags += ["-master.telemetry=false", "-master.volumeSizeLimitMB=8", "-s3.port.iceberg=0"]
    with subprocess.Popen(["weed", "server", *flags], cwd=folder) as server:
        try:
            yield f"http://127.0.0.1:{ports['s3.port']}"
        finally:
            server.kill()


@pytest.fixture(autouse=True)
def bucket(endpoint, monkeypatch):
    """With the endpoint, region and keys all given, no client looks for them on the network."""
    settings = {
        "AWS_ENDPOINT_URL": endpoint,
        "AWS_DEFAULT_REGION": "us-east-1",
        "AWS_ACCESS_KEY_ID": KEY,
        "AWS_SECRET_ACCESS_KEY": SECRET,
        "AWS_EC2_METADATA_DISABLED": "true",
    }
    for name, value in settings.items():
        monkeypatch.setenv(name, value)
    system = s3fs.S3FileSystem(skip_instance_cache=True)
    parquet = pd.DataFrame({"id": [1, 2], "y_true": [3, 5], "y_pred": [2.5, 5]})

    def is_filled():
        try:
            system.makedirs("runs", exist_ok=True)
            system.pipe("runs/7/day=1/a.parquet", parquet.to_parquet(row_group_size=1))
        except Exception:  # each stage of the server's start fails in its own way
            return False
        return True

    wait_until(is_filled, 120)
    system.pipe("runs/7/day=2/b.csv", b"id,y_true,y_pred\n3,8,10\n")
    system.pipe("runs/7/_SUCCESS", b"")
    system.pipe("runs/old.csv", b"id,old\n3,8\n2,7\n1,3\n")


def run(*arguments):
    return subprocess.run([*SQERR, *arguments, "--json"], capture_output=True, text=True)


def test_the_command_and_dask_workers_read_s3(cluster):
    cluster.add_worker()
    for data in (
        ["s3://runs/7"],
        ["s3://runs/7/*/*"],
        ["s3://runs/7/", "--scheduler", cluster.address],
    ):
        done = run("evaluate", *data, "--segments", "day")
        assert done.returncode == 0, done.stderr
        answer = json.loads(done.stdout)
        assert [(s["value"], s["mse"]) for s in answer["segments"]] == [("1", 0.125), ("2", 4)]
        assert answer["worst_rows"][0]["source"] == "s3://runs/7/day=2/b.csv"


def test_a_join_on_s3():
    done = run("score", "s3://runs/7", "--join", "s3://runs/old.csv", "--on=id", "--y-pred=old")
    assert json.loads(done.stdout)["sse"] == 4


def test_a_wrong_path_or_key_is_named(monkeypatch):
    absent = run("score", "s3://runs/8")
    assert (absent.returncode, "s3://runs/8: there is no such" in absent.stderr) == (2, True)
    monkeypatch.setenv("AWS_SECRET_ACCESS_KEY", "wrong")
    refused = run("score", "s3://runs/7")
    assert (refused.returncode, "PermissionError" in refused.stderr) == (2, True)


@pytest.mark.parametrize("chain", ["", "simplecache::"])
def test_each_run_sees_the_folder_as_it_is_then(chain):
    system = s3fs.S3FileSystem(skip_instance_cache=True)
    s3fs.S3FileSystem.clear_instance_cache()  # an earlier client may have had other settings
    folder = f"runs/changing{len(chain)}"
    for name, error, sse in (("a", 1, 1), ("b", 2, 5), ("a", 30, 904)):
        system.pipe(f"{folder}/{name}.csv", f"y_true,y_pred\n0,{error}\n".encode())
        assert sqerr.score(f"{chain}s3://{folder}").sse == sse


def test_a_delta_table_on_s3_is_refused():
    system = s3fs.S3FileSystem(skip_instance_cache=True)
    system.pipe("runs/t/_delta_log/00000000000000000000.json", b"{}")
    system.pipe("runs/t/day=1/a.csv", b"y_true,y_pred\n1,2\n")
    for inside in ("", "/day=1/a.csv", "/*/*.csv"):
        assert "is a Delta table" in run("score", f"s3://runs/t{inside}").stderr
