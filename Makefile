PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test lint wheel-check bench

demo: .venv/.base
	$(BIN)/crmlang scan specs/yeast_pac_rrpe.crm examples/data/yeast_promoters.fa

test: .venv/.test
	$(BIN)/python -m pytest -q -n auto --maxprocesses 4

lint: .venv/.lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

wheel-check: .venv/.base
	PYTHON=$(BIN)/python .ci/wheel-check

bench: .venv/.bench
	$(BIN)/python -m benchmarks.scanning

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/.base: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install -q -e .
	@touch $@

.venv/.%: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install -q -e ".[$*]"
	@touch $@
