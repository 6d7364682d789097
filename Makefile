# Each target does its own set-up, in a virtual environment inside the checkout.
PYTHON ?= python3
VENV ?= .venv
BIN := $(abspath $(VENV))/bin
export PATH := $(BIN):$(PATH)

NATIVE := setup.py $(shell find csrc wordvec -name '*.[ch]' -o -name '*.pyx' -o -name '*.pxd')
C_FILES := $(shell find csrc tests bench -name '*.[ch]' -o -name '*.cu' -o -name '*.cuh')

.PHONY: demo test quick lint format docs c-test c-test-clang c-test-windows test-windows \
        release-check clean

demo: $(VENV)/.built
	$(BIN)/wordvec demo

test: lint c-test $(VENV)/.built
	$(BIN)/python -m pytest --numprocesses auto --maxprocesses 4

quick: $(VENV)/.dev $(VENV)/.built
	$(BIN)/python -m pytest --quiet --numprocesses auto --maxprocesses 4 -m "not slow"

lint: $(VENV)/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/cython-lint wordvec/_native/*.pyx
	$(BIN)/clang-format --dry-run --Werror $(C_FILES)

format: $(VENV)/.dev
	$(BIN)/ruff check --fix .
	$(BIN)/ruff format .
	$(BIN)/clang-format -i $(C_FILES)

docs: $(VENV)/.dev
	$(BIN)/mkdocs build --strict

c-test:
	$(MAKE) -C tests/c -j2 test

c-test-clang:
	$(MAKE) -C tests/c -j2 TARGET=clang test

c-test-windows:
	$(MAKE) -C tests/c -j2 TARGET=windows test

test-windows:
	.ci/windows

release-check:
	.ci/release-check

clean:
	rm -rf build dist *.egg-info wordvec/_native/*.so $(VENV)/.built

$(BIN)/python:
	$(PYTHON) -m venv $(VENV)

$(VENV)/.built: pyproject.toml $(NATIVE) | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable .
	touch $@

$(VENV)/.dev: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable '.[dev]'
	touch $@ $(VENV)/.built
