# Pass options to any target with ARGS, as in: make train-neat ARGS="--seed 3"
PYTHON ?= python3
POLICY ?= neat
FILE ?= demonstrations/recorded.jsonl
DINOLAB := .venv/bin/dinolab
LEARNERS := neat neuroevolution dqn ppo pixels imitation

.DEFAULT_GOAL := train-neat
.PHONY: setup $(LEARNERS:%=train-%) train-continuous watch eval replay play record bench test lint

setup: .venv/installed
	@$(DINOLAB) setup

.venv/installed: pyproject.toml requirements.txt
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "dinolab needs Python 3.11 or newer: run make PYTHON=python3.11")'
	@$(PYTHON) -m venv .venv >&2
	@echo "Installing dinolab and its libraries into .venv" >&2
	@.venv/bin/python -m pip install --quiet --disable-pip-version-check -r requirements.txt >&2
	@touch $@

$(LEARNERS:%=train-%): train-%: setup
	@$(DINOLAB) train $* $(ARGS)

train-continuous: setup
	@$(DINOLAB) train neat-continuous $(ARGS)

watch: setup
	@$(DINOLAB) train neat --watch $(ARGS)

eval replay play: setup
	@$(DINOLAB) $@ "$(POLICY)" $(ARGS)

record: setup
	@$(DINOLAB) record "$(FILE)" $(ARGS)

bench: setup
	@$(DINOLAB) bench $(ARGS)

test: setup
	@$(DINOLAB) setup --for-tests
	.venv/bin/python -m pytest --numprocesses 3 --dist worksteal $(ARGS)

lint: setup node_modules/.package-lock.json
	.venv/bin/ruff check .
	.venv/bin/ruff format --check .
	for system in linux darwin win32; do .venv/bin/mypy --platform $$system --cache-dir .mypy_cache/$$system || exit; done
	npx eslint .

node_modules/.package-lock.json: package.json
	npm install --no-audit --no-fund --no-package-lock
