# Each target sets up what it needs from python3 alone.
PYTHON ?= python3
VENV ?= .venv
SUITE ?= test-smoke
SET ?= *
SEED ?= 1
BIN := $(abspath $(VENV))/bin
PYTEST := PATH="$(BIN):$$PATH" $(BIN)/python -m pytest
PARALLEL := -n auto --dist worksteal -p no:benchmark
PACKAGES := oracles strategies reports conformance

# The tests start thousands of processes, and each would compile the kit anew. pip is told not
# to compile, since most of what it installs is never imported.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: demo test coverage test-smoke test-seeds test-real test-real-smoke test-oldest
.PHONY: corpus bench lint schemas

demo:
	$(PYTHON) -m venv .venv-demo
	.venv-demo/bin/python -m pip install --quiet --no-compile . ./examples/vendor
	.venv-demo/bin/lastcent check acme --no-save
	.venv-demo/bin/lastcent check acme-legacy --no-save --seed 1; test $$? -eq 1
	@echo "As it should be: acme passed, and acme-legacy failed on a small case."

$(VENV)/ready: pyproject.toml
	$(PYTHON) -m venv $(VENV)
	$(BIN)/python -m pip install --quiet --no-compile --editable '.[test,lint]'
	touch $@

# COVERAGE=1 also requires 90% branch coverage of the code that runs in the tests' own process.
test: $(VENV)/ready
	$(PYTEST) $(PARALLEL) $(if $(COVERAGE),--cov --durations 15)

coverage:
	$(MAKE) test COVERAGE=1

# A short subset that reaches every dependency and every kind of target.
test-smoke: $(VENV)/ready
	$(PYTEST) $(PARALLEL) -m "smoke and not real and not seeds"

test-seeds: $(VENV)/ready
	$(PYTEST) $(PARALLEL) -m seeds

test-real: $(VENV)/ready
	$(PYTEST) -m real

test-real-smoke: $(VENV)/ready
	$(PYTEST) -m "real and smoke"

# Each declared lower bound becomes an exact pin. SUITE=test runs all the tests on them.
test-oldest:
	$(PYTHON) -m venv .venv-oldest
	sed -n '/^dependencies/,/^]/s/^ *"\([^,"]*\).*/\1/p' pyproject.toml | sed 's/>=/==/' > .venv-oldest/pins
	.venv-oldest/bin/python -m pip install --quiet --no-compile -r .venv-oldest/pins pytest==8.0.0 --editable '.[test]'
	touch .venv-oldest/ready
	$(MAKE) $(SUITE) VENV=.venv-oldest

corpus: $(VENV)/ready
	PYTHONPATH="$(CURDIR)/tests" $(BIN)/python -m support.corpus '$(SET)' --seed $(SEED) $(FLAGS)

bench: $(VENV)/ready
	$(PYTEST) -m bench -s

# mypy cannot see an editable install, so the repo is linked under its package name.
lint: $(VENV)/ready
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	links=$$(mktemp -d) && ln -s "$(CURDIR)" "$$links/lastcent" && cd "$$links" && \
	$(BIN)/mypy --strict --cache-dir "$(CURDIR)/.mypy_cache" $(PACKAGES:%=-p lastcent.%); \
	status=$$?; rm -r "$$links"; exit $$status

schemas: $(VENV)/ready
	$(BIN)/python tests/support/schemas.py
