PYTHON ?= python3
RUNTIME ?= local
OUT ?= dataset
BIN := .venv/bin

.PHONY: record replay export test test-cluster lint bench

record: .venv/installed  ## SCENARIO=name [RUNTIME=kind] [SEED=n]
	@$(BIN)/faultreel record $(SCENARIO) --runtime $(RUNTIME) $(if $(SEED),--seed $(SEED))

replay: .venv/installed  ## SCENARIO=name
	@$(BIN)/faultreel replay $(SCENARIO)

export: .venv/installed  ## [OUT=folder]
	@$(BIN)/faultreel export --out "$(OUT)"

test: .venv/installed-dev
	$(BIN)/pytest -q

test-cluster: .venv/installed-dev  ## needs Docker
	$(BIN)/pytest -q -m "cluster or containers"

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: .venv/installed
	$(BIN)/python tools/bench_commands.py
	$(BIN)/python tools/bench_ingest.py

$(BIN)/python:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Faultreel needs Python 3.11 or later: make PYTHON=python3.11 ...")'
	$(PYTHON) -m venv .venv

.venv/installed: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install -q -e .
	@touch $@

.venv/installed-dev: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install -q -e '.[dev,episodes]'
	@touch $@ .venv/installed
