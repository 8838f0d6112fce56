PYTHON ?= python3
BIN := .venv/bin
INSTALLED := .venv/installed
SERVER := .venv/installed-server
TESTED := dev,ray,rllib,serve,trl
PIP_INSTALL := -m pip install --quiet --disable-pip-version-check --no-compile

# Compiling everything would double the time to install. Python compiles what is used, and must keep it.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: demo test test-slow lint setup tools constraints

demo: tools
	$(BIN)/web2code demo

test: tools $(SERVER)
	$(BIN)/pytest -n auto --maxprocesses 4 --dist worksteal $(ARGS)

test-slow: tools $(SERVER)
	$(BIN)/pytest -m slow $(ARGS)

lint: $(SERVER)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

setup: $(SERVER)
	$(BIN)/web2code doctor --fix

# Like setup, but goes on: a missing font changes how pages look and stops nothing.
tools: $(INSTALLED)
	@$(BIN)/web2code doctor --fix || echo "Set-up is incomplete; the commands above finish it. Trying without."

constraints:
	$(PYTHON) -m venv --clear build/constraints
	build/constraints/bin/python $(PIP_INSTALL) --editable ".[$(TESTED)]" "$$(grep ^torch== constraints.txt)"
	sed -n 1p constraints.txt > build/constraints.txt
	build/constraints/bin/python -m pip freeze --exclude-editable | sed 's/+cpu$$//' >> build/constraints.txt
	mv build/constraints.txt constraints.txt

$(INSTALLED): pyproject.toml constraints.txt | $(BIN)/pip
	$(BIN)/python $(PIP_INSTALL) --constraint constraints.txt --editable ".[dev]"
	@touch $@

# torch and a small model, which only the tests need.
$(SERVER): $(INSTALLED)
	$(BIN)/python $(PIP_INSTALL) --constraint constraints.txt --editable ".[$(TESTED)]"
	$(BIN)/python tests/models/small_model.py
	@touch $@

$(BIN)/pip:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11))' || \
		{ echo "Python 3.11 or later is needed. Name one with: make PYTHON=python3.12"; exit 1; }
	@$(PYTHON) -m venv .venv || \
		{ echo "Python's venv module is needed. On Debian and Ubuntu: sudo apt-get install python3-venv"; exit 1; }
