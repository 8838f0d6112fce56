PYTHON ?= python3
BIN := .venv/bin
INSTALLED := .venv/installed
PIP_INSTALL := -m pip install --quiet --disable-pip-version-check

.PHONY: demo test lint setup tools constraints

demo: tools
	$(BIN)/web2code demo

test: tools
	$(BIN)/pytest -n auto --maxprocesses 4 $(ARGS)

lint: $(INSTALLED)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

setup: $(INSTALLED)
	$(BIN)/web2code doctor --fix

# Like setup, but goes on: a missing font changes how pages look and stops nothing.
tools: $(INSTALLED)
	@$(BIN)/web2code doctor --fix || echo "Set-up is incomplete; the commands above finish it. Trying without."

constraints:
	$(PYTHON) -m venv --clear build/constraints
	build/constraints/bin/python $(PIP_INSTALL) --editable ".[dev]"
	sed -n 1p constraints.txt > build/constraints.txt
	build/constraints/bin/python -m pip freeze --exclude-editable >> build/constraints.txt
	mv build/constraints.txt constraints.txt

$(INSTALLED): pyproject.toml constraints.txt | $(BIN)/pip
	$(BIN)/python $(PIP_INSTALL) --constraint constraints.txt --editable ".[dev]"
	@touch $@

$(BIN)/pip:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11))' || \
		{ echo "Python 3.11 or later is needed. Name one with: make PYTHON=python3.12"; exit 1; }
	@$(PYTHON) -m venv .venv || \
		{ echo "Python's venv module is needed. On Debian and Ubuntu: sudo apt-get install python3-venv"; exit 1; }
