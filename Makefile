PYTHON ?= python3
BIN := .venv/bin
export TORCH_CPP_LOG_LEVEL := ERROR

.PHONY: demo test test-examples test-lite lint benchmark benchmark-gpu bundled bundled-code

demo: .venv/.base
	@$(BIN)/python scripts/demo.py

test: .venv/.dev
	$(BIN)/python -m pytest

# The frameworks have an environment of their own, on the light install.
test-examples: .venv/examples/.installed
	.venv/examples/bin/python -m pytest examples

# Builds the light distribution and installs it in each way. It needs a package index.
test-lite: .venv/.dev
	$(BIN)/python -m benchmarks.light_install

lint: .venv/.dev
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/lint-imports --no-cache
	$(BIN)/mypy

# These three need QAMATCH_DATA, and the Hub for a model.
benchmark: .venv/.benchmarks
	$(BIN)/python -m benchmarks.speed

benchmark-gpu: .venv/.benchmarks
	$(BIN)/python -m benchmarks.gpu

bundled: .venv/.onnx
	$(BIN)/python -m experiments.general.build

# After a change in hf_qamatch/models/: each checkpoint in pretrained/ carries that code.
bundled-code: .venv/.onnx
	$(BIN)/python -m experiments.bundle

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/examples/.installed: lite/pyproject.toml examples/constraints.txt | $(BIN)/python
	$(BIN)/python -m pip install --quiet --constraint constraints.txt uv
	$(BIN)/python -m venv --without-pip $(@D)
	$(BIN)/uv pip install --quiet --python $(@D)/bin/python \
		--constraint examples/constraints.txt --editable "./lite[examples]"
	@touch $@

.venv/.%: pyproject.toml constraints.txt | $(BIN)/python
	$(BIN)/python -m pip install --quiet --constraint constraints.txt \
		--editable ".$(if $(filter base,$*),,[$*])"
	@touch $@
