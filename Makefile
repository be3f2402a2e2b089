PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(BIN)/python -m pip install --quiet --constraint constraints.txt --editable
STUDIO := src/siftwell/server/static/index.html

.PHONY: install demo studio test test-all lint lint-python lint-studio docs bench lock

install: .venv/base
	@echo "Installed. Run $(BIN)/siftwell, or activate it with: . $(BIN)/activate"

demo: .venv/base
	$(BIN)/python examples/customers/make_customers.py
	$(BIN)/siftwell run examples/customers/workflow.yaml --report examples/customers/out/report.html
	@echo
	@echo "The results are in examples/customers/out. Open report.html there first."

# For example: make studio ARGS="--port 9000"
studio: .venv/base $(if $(shell command -v npm),$(STUDIO))
	$(BIN)/python examples/customers/load_demo.py
	$(BIN)/siftwell serve $(ARGS)

test: .venv/dev
	$(BIN)/pytest -q -n auto

test-all: .venv/spark $(STUDIO)
	$(BIN)/pytest -q -n 2 --dist loadgroup -m ""

lint: lint-python lint-studio

lint-python: .venv/spark
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

lint-studio: .venv/spark web/node_modules/.package-lock.json
	cd web && PATH="$(abspath $(BIN)):$$PATH" npm run --silent types && npm run --silent lint

docs: .venv/dev
	$(BIN)/python tools/reference.py

# For example: make bench ARGS="validate pipeline --scale 0.1 --seed 2"
bench: .venv/dev
	$(BIN)/python -m benchmarks $(ARGS)

lock: .venv/dev
	$(BIN)/uv export --quiet --all-extras --no-hashes --no-header --no-annotate --no-emit-project -o constraints.txt

$(STUDIO): web/node_modules/.package-lock.json $(shell find web/src web/*.*)
	cd web && npm run --silent build -- --logLevel error

web/node_modules/.package-lock.json: web/package-lock.json
	cd web && npm ci --no-audit --no-fund

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/base: pyproject.toml constraints.txt | $(BIN)/python
	$(INSTALL) .
	@touch $@

.venv/spark: .venv/dev
.venv/dev .venv/spark: .venv/%: pyproject.toml constraints.txt | $(BIN)/python
	$(INSTALL) ".[$*]"
	@touch $@
