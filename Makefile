PYTHON ?= python3
BUDGET ?= standard
# Only from the command line: make all OUT=folder
OUT :=
BIN := .venv/bin

ifneq ($(wildcard ../shared/data),)
FEATQUANT_DATA ?= $(abspath ../shared/data)
export FEATQUANT_DATA
endif

.PHONY: all quick demo survey studies full-hour test bench install lock

all: install
	$(BIN)/featquant run configs/paper.yaml --budget $(BUDGET) --out $(or $(OUT),results/paper)

quick: install
	$(BIN)/featquant run configs/paper.yaml --budget $(BUDGET) --out $(or $(OUT),results/quick) \
		--folds 1 --feature-sets stripped-no-stats,feature-expansion-with-stats

demo: install
	$(BIN)/featquant run configs/demo.yaml --out $(or $(OUT),results/demo)

survey: install
	$(BIN)/featquant survey --out $(or $(OUT),results/survey)

# Every committed result but the paper's, the survey and the full hour.
STUDIES := controlled controlled-time controlled-new-users controlled-new-items \
	best best-no-sittings best-fm-alone \
	genre-mf demographic-hybrid demographic-hybrid-filmtrust cluster-reduced-cf imputed-knn citeulike
studies: install
	for study in $(STUDIES); do $(BIN)/featquant run $$study || exit; done
	$(BIN)/featquant run best-u1 --folds 1
	$(BIN)/featquant ablate controlled --algorithms probe,lightgbm
	$(BIN)/featquant curve controlled

# Each AutoML tool for the paper's whole hour, on one fold and a core of its own.
full-hour: install
	$(BIN)/featquant run configs/paper.yaml --budget paper --out results/full-hour \
		--folds 1 --feature-sets basic-no-stats --algorithms auto-sklearn,h2o,flaml

test: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	@# The tests start hundreds of processes, and some shells forbid Python to cache what it compiles.
	$(BIN)/python -m compileall -q src
	$(BIN)/pytest -n 2 --dist worksteal

bench: install
	$(BIN)/python benchmarks/run.py $(ONLY)

install: .venv/installed

# pip rather than uv, so that the user's index settings apply.
.venv/installed: pyproject.toml requirements.txt
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "featquant needs Python 3.11 or later: make PYTHON=...")'
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --constraint requirements.txt --editable '.[dev]'
	touch $@

# Pins what is installed. GPU libraries are left to torch, which pins its own.
lock: install
	$(BIN)/python -m pip freeze --all --exclude-editable --exclude pip \
		| sed -E 's/\+cpu$$//; /^(nvidia-|cuda-|triton)/d' > requirements.txt
