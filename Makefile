PYTHON ?= python3
UV := .uv/bin/uv
BIN := .venv/bin
INSTALL := $(UV) pip install --quiet --python $(BIN)/python --constraints constraints.txt --editable .

.PHONY: demo demo-node node test lint docs installs lowest browser postgres constraints

demo: .venv/.plain
	@$(BIN)/askfirst demo $(ARGS)

demo-node: .venv/.plain node
	@$(BIN)/askfirst eval examples/node $(ARGS)

test: .venv/.dev
	@$(MAKE) --silent node || echo "With no Node.js, the tests of its client are skipped." >&2
	@$(MAKE) --silent browser || echo "With no Chromium, the tests of the page are skipped." >&2
	$(BIN)/pytest $(ARGS)

lint: .venv/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

docs: .venv/.dev
	NO_MKDOCS_2_WARNING=1 $(BIN)/mkdocs build

installs: .venv/.dev
	$(BIN)/pytest -m install tests/install $(ARGS)

# The lowest declared versions, with no agent framework, since those would raise some of them.
LOWEST_TESTS ?= $(addprefix tests/,store files test_policy.py cli/test_commands.py cli/test_bad_input.py \
	evaluation/results/test_statistics.py models/test_convert.py models/test_download.py \
	models/test_prices.py models/test_structured.py evaluation/run/test_cluster.py)
lowest: | $(UV)
	$(UV) venv --quiet --clear --python $(PYTHON) .lowest
	$(UV) pip install --quiet --python .lowest --compile-bytecode --resolution lowest-direct --editable '.[cluster,postgres]'
	$(UV) pip install --quiet --python .lowest pytest hypothesis jsonschema openpyxl opentelemetry-sdk psutil
	.lowest/bin/pytest $(LOWEST_TESTS) $(ARGS)

# The report's page is tested in Debian's Chromium, or in the browser that CHROMIUM names.
APT := $(if $(filter 0,$(shell id -u)),,sudo --non-interactive) env DEBIAN_FRONTEND=noninteractive apt-get -qq
browser:
	@command -v "$${CHROMIUM:-chromium}" >/dev/null || { echo "Installing Chromium" >&2 && \
		$(APT) update && $(APT) install --yes --no-install-recommends chromium fonts-dejavu-core >/dev/null; }

node: examples/node/node_modules
examples/node/node_modules: examples/node/package.json
	@cd examples/node && npm install --silent --no-audit --no-fund && touch node_modules

# The tests start a server of their own from Debian's programs, or from those on the PATH.
postgres:
	@ls /usr/lib/postgresql/*/bin/initdb >/dev/null 2>&1 || command -v initdb >/dev/null || { \
		echo "Installing PostgreSQL" >&2 && \
		$(APT) update && $(APT) install --yes --no-install-recommends postgresql >/dev/null; }

constraints: $(UV)
	$(UV) pip compile --quiet --universal --python-version 3.11 --no-header --no-annotate \
		--all-extras --group dev pyproject.toml --output-file constraints.txt

# Some systems ship Python with pip but no venv module, and some the other way round.
$(UV):
	@echo "Installing uv into .uv" >&2
	@($(PYTHON) -m venv .uv && .uv/bin/pip install --quiet uv) >&2 || \
		(rm -rf .uv && $(PYTHON) -m pip install --quiet --target .uv uv) >&2

$(BIN)/python: | $(UV)
	@$(UV) venv --quiet --python $(PYTHON) .venv

.venv/.plain: pyproject.toml constraints.txt | $(BIN)/python $(UV)
	@echo "Installing askfirst into .venv" >&2
	@$(INSTALL)
	@touch $@

# The tests start many interpreters, and not every one may write its own bytecode.
.venv/.dev: pyproject.toml constraints.txt | $(BIN)/python $(UV)
	$(INSTALL) --compile-bytecode --requirements pyproject.toml --all-extras --group dev
	@touch $@ .venv/.plain
