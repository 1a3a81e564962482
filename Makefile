PYTHON ?= python3
BIN := .venv/bin
LOWEST := .venv-lowest/bin

.PHONY: demo test test-lowest formal lint

.venv/installed: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --editable .
	touch $@

.venv/installed-dev: .venv/installed
	$(BIN)/python -m pip install --quiet --editable ".[dev]"
	touch $@

demo: .venv/installed
	$(BIN)/verified-spectral audit sticky

test: .venv/installed-dev
	$(BIN)/pytest --numprocesses 2 --quiet
	$(BIN)/proofs-check

# The same tests with the lowest versions that pyproject.toml allows.
test-lowest:
	$(PYTHON) -m venv --clear .venv-lowest
	$(LOWEST)/python -m pip install --quiet uv
	$(LOWEST)/uv pip install --quiet --python $(LOWEST)/python --resolution lowest-direct --editable .
	$(LOWEST)/uv pip install --quiet --python $(LOWEST)/python --editable ".[dev]"
	$(LOWEST)/pytest --numprocesses 2 --quiet
	$(LOWEST)/proofs-check

# Needs Coq. The first run builds all the proofs, and leaves the proved checker for the second.
formal: .venv/installed-dev
	$(BIN)/pytest --quiet tests/formal/test_library.py
	$(BIN)/pytest --numprocesses 2 --quiet tests/formal --ignore tests/formal/test_library.py

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
