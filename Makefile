PYTHON ?= python3
BIN := .venv/bin

.PHONY: run install test lint openapi pin benchmark checks

run: .venv/installed
	$(BIN)/sqerr serve

install: .venv/installed

test: .venv/installed-dev
	$(BIN)/pytest -n 2 --dist loadfile

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy --strict service
	$(BIN)/lint-imports

openapi: .venv/installed
	$(BIN)/python -m sqerr.web.openapi > openapi.new && mv openapi.new openapi.yaml
	$(BIN)/python -m scripts.reference

benchmark: .venv/installed-dev
	$(BIN)/python -m benchmarks.speed

# Slower checks with other tools, which each script names. Run them before a release.
checks: .venv/installed-dev
	for check in scripts/check-*; do PATH=$(CURDIR)/$(BIN):$$PATH $$check || exit; done

# Pins the newest versions that pyproject.toml allows. Needs uv.
PIN := uv pip compile --quiet --universal --python-version 3.11 --no-header --no-annotate --upgrade
pin:
	$(PIN) pyproject.toml -o requirements.txt
	$(PIN) pyproject.toml --extra dask --group dev -c requirements.txt -o requirements-dev.txt

.venv/installed: requirements.txt pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet -r requirements.txt
	$(BIN)/pip install --quiet --no-deps --editable .
	$(BIN)/python -m compileall -q service  # pip does not, for an editable install
	touch $@

.venv/installed-dev: .venv/installed requirements-dev.txt
	$(BIN)/pip install --quiet -r requirements-dev.txt
	touch $@
