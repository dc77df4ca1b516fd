PYTHON ?= python3
BIN := .venv/bin
PYTEST := $(BIN)/pytest --numprocesses 2 --dist loadgroup
READY := .venv/.ready
SOURCE := helpers extensions/python api tools commands hooks.py

.PHONY: test test-host lint demo bench fuzz zip

test: lint
	$(PYTEST) -m "not host and not fuzz"

test-host: $(READY)
	$(PYTEST) -m "host and not fuzz"

# The checkers see the plugin where Agent Zero does, so that its helpers are not taken for the host's.
lint: $(READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	@root=$$(mktemp -d) && trap 'rm -rf "$$root"' EXIT && mkdir -p "$$root/usr/plugins" && \
	ln -s "$(CURDIR)" "$$root/usr/plugins/misformat_guard" && cd "$$root" && \
	"$(CURDIR)/$(BIN)/lint-imports" --no-cache --config "$(CURDIR)/pyproject.toml" && \
	"$(CURDIR)/$(BIN)/mypy" --config-file "$(CURDIR)/pyproject.toml" $(addprefix usr/plugins/misformat_guard/,$(SOURCE))

# These two need nothing but Python, and `zip` its pip.
demo:
	@for reply in docs/examples/*.txt; do \
		printf '\n=== %s\n%s\n---\n' "$$reply" "$$(cat "$$reply")"; \
		$(PYTHON) -m helpers.cli check "$$reply"; test $$? -ne 2 || exit 1; \
	done

zip:
	$(PYTHON) -m hub.build_zip dist/misformat_guard.zip

bench: $(READY)
	PYTHONPATH=tests $(BIN)/python benchmarks/run.py $(ONLY)

fuzz: $(READY)
	$(PYTEST) -m fuzz
	$(BIN)/pip install --quiet atheris
	PYTHONPATH=tests $(BIN)/python tests/fuzz.py -max_total_time=$(or $(SECONDS),300) -artifact_prefix=.venv/

$(READY): pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --editable '.[dev]'
	touch $@
