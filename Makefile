PYTHON ?= python3
BIN := .venv/bin
LOWEST := .venv-lowest/bin
PEERS := .venv-bench/bin
FOR_TESTS := $(addprefix requirements/,onnx.txt plots.txt sklearn.txt test.txt)
NPM := $(shell command -v npm)
NO_NODE := Skipped the JavaScript checks, because Node is not installed.
CHECK_PYTHON := $(PYTHON) -c 'import sys; sys.version_info >= (3, 11) or sys.exit( \
	"digitlab needs Python 3.11 or later, and $(PYTHON) is %d.%d. Install a newer one, and name " \
	"it if need be, as in: make $(MAKECMDGOALS) PYTHON=python3.13" % sys.version_info[:2])'
# Fetches the Python that the Code view runs in the browser, unless it is there already.
FETCH_RUNTIME := $(if $(NPM),$(BIN)/python -m nn.exercises.runtime,true)

.PHONY: run test test-lowest lint lint-python lint-javascript runtime bench

# The runtime is fetched in the background, so that the first page does not wait for it.
run: .venv/installed
	@$(FETCH_RUNTIME) &
	$(BIN)/digitlab serve $(ARGS)

# The Python and the JavaScript are installed and checked side by side.
test: .venv/installed
	$(MAKE) --no-print-directory --jobs=2 lint runtime
	$(BIN)/pytest -n auto $(ARGS)
	@$(if $(NPM),true,echo "$(NO_NODE)")

# The Python tests again, on the oldest version of each library that the requirements allow.
test-lowest: .venv-lowest/installed
	$(LOWEST)/pytest -n auto --ignore tests/browser $(ARGS)

runtime: .venv/installed
	-$(FETCH_RUNTIME)

lint: lint-python lint-javascript

lint-python: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

lint-javascript: $(if $(NPM),node_modules/.package-lock.json)
	$(if $(NPM),npm run --silent lint,@echo "$(NO_NODE)"; test -z "$$CI")

# `make bench ONLY=service` runs one part. docs/performance.md lists them.
ifeq ($(ONLY),class)
bench: .venv/installed-dev
	$(BIN)/python -m benchmarks.classroom $(ARGS)
else ifneq ($(filter lab course,$(ONLY)),)
bench: .venv/installed-dev
	$(BIN)/python -m benchmarks.$(ONLY) $(ARGS)
else
bench: .venv-bench/installed
	for part in $(or $(ONLY),training engine tricks layouts service sheets deployed features library large_csv page); do \
		$(PEERS)/python -m benchmarks.$$part $(ARGS) || exit; \
	done
endif

.venv/installed: pyproject.toml requirements.txt
	@$(CHECK_PYTHON)
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --editable .
	touch $@

# The tests import few of these libraries' modules, so pip need not compile them all.
.venv/installed-dev: .venv/installed requirements/dev.txt $(FOR_TESTS)
	$(BIN)/pip install --quiet --no-compile --editable ".[dev]"
	touch $@

.venv-lowest/installed: requirements.txt $(FOR_TESTS)
	@$(CHECK_PYTHON)
	$(PYTHON) -m venv --clear .venv-lowest
	sed 's/>=/==/' $^ > .venv-lowest/requirements.txt
	$(LOWEST)/pip install --quiet --requirement .venv-lowest/requirements.txt
	touch $@

.venv-bench/installed: pyproject.toml requirements.txt requirements/bench.txt
	@$(CHECK_PYTHON)
	$(PYTHON) -m venv .venv-bench
	$(PEERS)/pip install --quiet --editable ".[onnx]" --requirement requirements/bench.txt
	touch $@

node_modules/.package-lock.json: package-lock.json
	npm ci --no-audit --no-fund
