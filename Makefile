PYTHON ?= python3
VENV ?= .venv
CASE ?= cases/blanket_u005_T700
BIN := $(VENV)/bin
PIP := $(BIN)/python -m pip install --disable-pip-version-check --constraint constraints.txt

.PHONY: run test lint wheel-check install lock

run: $(VENV)/.installed
	$(BIN)/pinnbeds run $(CASE)

test: install
	$(BIN)/pytest --numprocesses auto --maxprocesses 4 --dist loadfile

lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

wheel-check: install
	$(BIN)/python tests/installed.py wheel

install: $(VENV)/.developing

# Needs uv, which make install supplies. LOCK=--upgrade moves every version forward.
# Left alone, uv would hold TensorFlow back for the sake of a newer h5py.
lock:
	PATH="$(BIN):$$PATH" uv pip compile setup.cfg --extra dev --universal --python-version 3.11 \
		--upgrade-package "tensorflow>=2.22" --no-annotate \
		--custom-compile-command "make lock" --quiet --output-file constraints.txt $(LOCK)

$(BIN)/python:
	@$(PYTHON) -c 'import sys; (3, 11) <= sys.version_info[:2] <= (3, 13) or sys.exit("pinnbeds needs Python 3.11, 3.12 or 3.13, and this is %d.%d: name another, as in make run PYTHON=python3.13" % sys.version_info[:2])'
	$(PYTHON) -m venv $(VENV)

$(VENV)/.installed: setup.cfg constraints.txt | $(BIN)/python
	@echo "Installing pinnbeds in $(VENV). The first time this downloads about 800 MB and takes a few minutes."
	$(PIP) --editable .
	@touch $@

$(VENV)/.developing: setup.cfg constraints.txt | $(BIN)/python
	$(PIP) --editable ".[dev]"
	@touch $@ $(VENV)/.installed
