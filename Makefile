PYTHON ?= python3
BIN := .venv/bin
INSTALL ?= $(BIN)/pip install --quiet

# The tests start Python hundreds of times, so it must keep what it compiles.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: run test lint

run: .venv/ready
	$(BIN)/pydial train config/Tut-gp-Restaurants.cfg

test: .venv/ready-to-test
	$(BIN)/pytest -n auto --maxprocesses 4 --dist loadgroup

# mypy needs the package's folder to be called gpdial.
lint: .venv/ready-to-test
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	folder=$$(mktemp -d) && ln -s "$(CURDIR)" $$folder/gpdial && cd $$folder && \
		"$(CURDIR)/$(BIN)/mypy" --config-file gpdial/pyproject.toml --cache-dir "$(CURDIR)/.mypy_cache" -p gpdial; \
		status=$$?; rm -r $$folder; exit $$status

.venv/ready: pyproject.toml setup.py
	$(PYTHON) -m venv .venv
	$(INSTALL) --editable .
	touch $@

.venv/ready-to-test: .venv/ready
	$(INSTALL) --no-compile torch==2.13.0 --editable '.[dev,baselines,cluster,embodied,gym,mcp,postgres,rasa,semantic,serve,visual]'
	touch $@
