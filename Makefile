PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin

.PHONY: demo test lint reference clean

demo: $(VENV)/.has-ros
	$(BIN)/headwise demo --out demo --overwrite

# On a busy machine, BLAS's spinning threads make some tests eight times as slow.
test: lint
	OMP_NUM_THREADS=1 OPENBLAS_NUM_THREADS=1 $(BIN)/python -m pytest

lint: $(VENV)/.has-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

reference: $(VENV)/.has-dev
	$(BIN)/python test/reference.py

clean:
	rm -rf .venv demo

$(BIN)/python:
	$(PYTHON) -m venv $(VENV)

$(VENV)/.has-ros: setup.py | $(BIN)/python
	$(BIN)/python -m pip install --quiet --disable-pip-version-check --editable '.[ros]'
	touch $@

$(VENV)/.has-dev: setup.py | $(BIN)/python
	$(BIN)/python -m pip install --quiet --disable-pip-version-check --editable '.[ros,dev]'
	touch $@ $(VENV)/.has-ros
