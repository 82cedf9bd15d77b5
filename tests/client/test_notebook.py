import json

from tests.support import ROOT


def test_the_notebook_runs(monkeypatch):
    monkeypatch.chdir(ROOT / "examples")
    cells = json.loads((ROOT / "examples/evaluate.ipynb").read_text())["cells"]
    names = {}
    for cell in cells:
        if cell["cell_type"] == "code":
            exec("".join(cell["source"]), names)
    assert "gate passed" in names["result"]._repr_html_()
