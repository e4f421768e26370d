PYTHON ?= python3
BIN := .venv/bin
export TORCH_CPP_LOG_LEVEL := ERROR

.PHONY: demo test lint benchmark bundled bundled-code

demo: .venv/.base
	@$(BIN)/python scripts/demo.py

test: .venv/.dev
	$(BIN)/python -m pytest

lint: .venv/.dev
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/lint-imports --no-cache
	$(BIN)/mypy

# These two need QAMATCH_DATA, and the Hub for a model.
benchmark: .venv/.benchmarks
	$(BIN)/python -m benchmarks.speed

bundled: .venv/.onnx
	$(BIN)/python -m experiments.general.build

# After a change in hf_qamatch/models/: each checkpoint in pretrained/ carries that code.
bundled-code: .venv/.onnx
	$(BIN)/python -m experiments.bundle

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/.%: pyproject.toml constraints.txt | $(BIN)/python
	$(BIN)/python -m pip install --quiet --constraint constraints.txt \
		--editable ".$(if $(filter base,$*),,[$*])"
	@touch $@
