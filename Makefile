PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test lint starter reference benchmarks

demo: .venv/installed
	$(BIN)/oops train paper

test: .venv/installed
	$(BIN)/pytest --numprocesses 2 --dist loadfile

lint: .venv/installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

starter: .venv/installed
	rm -f build/starter.db && mkdir -p build
	$(BIN)/oops starter build/starter.db
	mv build/starter.db plugins/typed/oops_typed/starter.db

reference: .venv/installed
	$(BIN)/python docs/reference.py

benchmarks: .venv/installed
	@test -d "$(DATA)" -a -x "$(BASELINE)" || { echo "See docs/benchmarks.md for DATA and BASELINE."; exit 2; }
	$(BIN)/pip install --quiet --disable-pip-version-check --editable '.[benchmarks]'
	$(BIN)/python benchmarks/paper.py $(BASELINE)
	for each in solve learning symbolic; do $(BIN)/python benchmarks/$$each.py $(DATA) || exit; done
	for each in fit lasting plugin doors parsers; do $(BIN)/python benchmarks/$$each.py || exit; done

.venv/installed: pyproject.toml
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Python 3.11 or later is needed: try make PYTHON=python3.11")'
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --disable-pip-version-check --editable '.[test,lint]'
	touch $@
