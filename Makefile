# Needs only make and Python 3.11 or later. Everything else goes into .venv and .tools.
PYTHON ?= python3
UV := $(or $(shell command -v uv),.tools/uv/bin/uv)
BIN := .venv/bin
export PATH := $(CURDIR)/$(BIN):$(PATH):$(CURDIR)/.tools/uv/bin
# The system's certificates, so that uv works behind a company's proxy.
export UV_NATIVE_TLS ?= true
# Processes that run tests side by side; 0 runs them in pytest's own.
WORKERS ?= 2
# A test whose program cannot be had here skips, and says so. With OPTIONAL= empty, that is an error.
OPTIONAL ?= -

.PHONY: demo test test-image lint bench protos setup redis test-tools kernels clean

demo: redis  ## Enrol, train and write through the running system; INK=FILE learns from real ink
	$(BIN)/python examples/demo.py $(if $(INK),"$$INK")

setup: redis  ## Install Ownhand and redis-server, and compile what writing needs
	$(BIN)/ownhand write hello --format svg -o - >/dev/null

test: test-tools kernels  ## Run the tests; TESTS=tests/unit runs a part
	$(BIN)/pytest --numprocesses $(WORKERS) --dist loadgroup --no-loadscope-reorder $(TESTS)

test-image: test-tools  ## Build the image on a stand-in base and run it; needs root
	tests/e2e/deploy/setup.sh image
	$(BIN)/pytest --capture no tests/e2e/deploy/image_check.py

lint: .venv/.development  ## Check style, types, imports and the contract
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache
	$(BIN)/buf lint
	$(BIN)/buf format --diff --exit-code
	$(BIN)/python tools/generate_protos.py --check

bench: redis kernels  ## Run every benchmark
	@failed=; for script in $$(grep -l '^if __name__' benchmarks/*.py); do \
		echo "== $$script"; $(BIN)/python $$script || failed="$$failed $$script"; \
	done; test -z "$$failed" || { echo "failed:$$failed"; exit 1; }

protos: .venv/.development  ## Format protos/ and generate core/ownhand/v1 from it
	$(BIN)/buf format --write
	$(BIN)/python tools/generate_protos.py

clean:
	rm -rf .venv .tools out

redis: .venv/.installed
	@tools/install-program redis-server conda=redis-server apt=redis-server brew=redis

test-tools: redis .venv/.development
	$(OPTIONAL)@tools/install-program grpcurl conda=grpcurl brew=grpcurl
	$(OPTIONAL)@tools/install-program weed conda=seaweedfs brew=seaweedfs
	$(OPTIONAL)@tests/e2e/deploy/setup.sh

# Once, beforehand; otherwise every process that a test starts would compile the same kernels at the same time.
kernels: .venv/.development
	OPENBLAS_NUM_THREADS=1 $(BIN)/python deploy/image/compile_kernels.py >/dev/null

# evdev builds from source, so a machine with no C compiler goes without the tablet service.
sync = $(UV) sync --frozen --inexact $1 --all-extras || $(UV) sync --frozen --inexact $1 --extra tracing

.venv/.installed: pyproject.toml uv.lock | $(UV)
	$(call sync,--no-dev)
	@touch $@

.venv/.development: .venv/.installed
	$(call sync)
	@touch $@

.tools/uv/bin/uv:
	$(PYTHON) -m venv .tools/uv
	.tools/uv/bin/pip install --quiet uv
