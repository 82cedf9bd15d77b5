import hypothesis
import numpy as np
import pytest

from sqerr import Client
from sqerr.web.app import create_app
from tests.support import Server

hypothesis.settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, max_examples=60
)
hypothesis.settings.load_profile("seeded")


@pytest.fixture
def random():
    return np.random.default_rng(7)


@pytest.fixture(scope="session")
def client():
    return Client()


@pytest.fixture(scope="session")
def http():
    return create_app().test_client()


@pytest.fixture(scope="session")
def server():
    with Server() as running:
        yield running
