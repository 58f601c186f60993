PYTHON ?= python3
VENV ?= .venv
CASE ?= cases/blanket_u005_T700
BIN := $(VENV)/bin

.PHONY: run test lint wheel-check install

run: install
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

install: $(VENV)/.installed

$(VENV)/.installed: setup.cfg
	$(PYTHON) -c 'import sys; sys.version_info >= (3, 11) or sys.exit("pinnbeds needs Python 3.11 or later: make PYTHON=python3.11")'
	test -x $(BIN)/python || $(PYTHON) -m venv $(VENV)
	$(BIN)/python -m pip install --quiet --disable-pip-version-check --editable ".[dev]"
	touch $@
