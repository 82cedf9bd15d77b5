"""Run the docs' `console` and `pycon` blocks, and hold them to the output that they show."""

import doctest
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest
import yaml

from scripts import reference
from tests.support import ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
FLAGS = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE
COMMAND = re.compile(r"^\$ ((?:.*\\\n)*.*)\n((?:(?!\$ ).*\n)*)", re.MULTILINE)


def blocks(text, language):
    return re.findall(rf"^```{language}\n(.*?)^```", text, re.MULTILINE | re.DOTALL)


def shell(line):
    env = os.environ | {"PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}"}
    done = subprocess.run(
        line, shell=True, env=env, text=True, stdout=subprocess.PIPE, stderr=subprocess.STDOUT
    )
    assert done.returncode == 0, done.stdout
    return done.stdout


@pytest.fixture(autouse=True)
def in_a_checkout(tmp_path, monkeypatch):
    (tmp_path / "examples").symlink_to(ROOT / "examples")
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize(
    "page",
    [p for p in PAGES if re.search("```(console|pycon)", p.read_text())],
    ids=lambda p: p.name,
)
def test_the_examples_print_what_the_page_shows(page, server):
    text = page.read_text().replace("localhost:8000", f"127.0.0.1:{server.port}")
    for line, shown in COMMAND.findall("".join(blocks(text, "console"))):
        printed = shell(line)
        assert doctest.OutputChecker().check_output(shown, printed, FLAGS), printed
    session = doctest.DocTestParser().get_doctest(
        "\n".join(blocks(text, "pycon")), {}, page.name, None, 0
    )
    assert not doctest.DocTestRunner(optionflags=FLAGS).run(session).failed


def test_the_ci_step_passes_its_gate():
    (steps,) = blocks((ROOT / "docs/guide/1-gate.md").read_text(), "yaml")
    assert "The gate passed." in shell(yaml.safe_load(steps)[0]["run"])


@pytest.mark.parametrize("page", PAGES, ids=lambda p: p.name)
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\(([^)#:]*)#?([^):]*)\)", page.read_text()):
        path = page.parent / target if target else page
        assert path.exists()
        if anchor:
            headings = re.findall(r"^#+ (.*)", path.read_text().lower(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", h).replace(" ", "-") for h in headings]


@pytest.mark.parametrize("path", reference.PAGES, ids=lambda p: p.name)
def test_the_generated_pages_are_current(path):
    assert path.read_text(encoding="utf-8") == reference.PAGES[path](), "run: make openapi"
