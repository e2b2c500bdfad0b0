# Needs only make and Python 3.11 or later. Everything else goes into .venv and .tools.
PYTHON ?= python3
UV := $(or $(shell command -v uv),.tools/uv/bin/uv)
BIN := $(CURDIR)/.venv/bin
export PATH := $(BIN):$(PATH)
# The system's certificates, so that uv works behind a company's proxy.
export UV_NATIVE_TLS ?= true

.PHONY: demo test lint bench protos setup test-tools clean

demo: setup  ## Enrol, train and write through the running system
	$(BIN)/python examples/demo.py

test: test-tools  ## Run the tests; TESTS=tests/unit runs a part
	$(BIN)/pytest $(TESTS)

lint: .venv/.synced  ## Check style, types, imports and the contract
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache
	$(BIN)/buf lint
	$(BIN)/buf format --diff --exit-code
	$(BIN)/python tools/generate_protos.py --check

bench: setup  ## Run every benchmark
	@failed=; for script in $$(grep -l '^if __name__' benchmarks/*.py); do \
		echo "== $$script"; $(BIN)/python $$script || failed="$$failed $$script"; \
	done; test -z "$$failed" || { echo "failed:$$failed"; exit 1; }

protos: .venv/.synced  ## Format protos/ and generate core/ownhand/v1 from it
	$(BIN)/buf format --write
	$(BIN)/python tools/generate_protos.py

setup: .venv/.synced  ## Install Ownhand and redis-server
	@tools/install-program redis-server conda=redis-server apt=redis-server brew=redis

# A test whose program cannot be had here skips, and says so.
test-tools: setup
	-@tools/install-program grpcurl conda=grpcurl brew=grpcurl
	-@tools/install-program weed conda=seaweedfs brew=seaweedfs
	-@tests/e2e/deploy/setup.sh

clean:
	rm -rf .venv .tools out

# evdev builds from source, so a machine with no C compiler goes without the tablet service.
.venv/.synced: pyproject.toml uv.lock | $(UV)
	$(UV) sync --frozen --all-extras || $(UV) sync --frozen --extra tracing
	touch $@

.tools/uv/bin/uv:
	$(PYTHON) -m venv .tools/uv
	.tools/uv/bin/pip install --quiet uv
