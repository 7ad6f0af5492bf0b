# Each target does its own set-up. `make PYTHON=/path/to/python3 ...` chooses the interpreter.

PYTHON ?= $(shell sh packaging/find-python.sh)
INSTALL = -m pip install --quiet --disable-pip-version-check --constraint packaging/constraints.txt
REQUIREMENTS = pyproject.toml packaging/constraints.txt

.PHONY: run test test-pseudo lint bench bundle pins clean system
.PRECIOUS: %/pyvenv.cfg

run: system .venv/has-app
	.venv/bin/clusterapp $(if $(FILE),"$(FILE)")

test: system .venv/has-tests
	QT_QPA_PLATFORM=offscreen .venv/bin/pytest $(ARGS)

test-pseudo: system .venv/has-tests
	CLUSTERAPP_LANGUAGE=pseudo QT_QPA_PLATFORM=offscreen .venv/bin/pytest $(ARGS)

lint: .venv/has-tests
	.venv/bin/ruff check .
	.venv/bin/ruff format --check .
	.venv/bin/mypy
	.venv/bin/lint-imports

bench: system build/venv-bench/has-peers
	build/venv-bench/bin/python -m tests.benchmarks $(ARGS)

# The program is installed as users get it, so the bundle holds exactly what a wheel does.
bundle: build/venv-bundle/pyvenv.cfg
	@sh packaging/system-packages.sh bundle build/venv-bundle/bin/python
	rm -rf build/lib
	build/venv-bundle/bin/python $(INSTALL) ".[bundle]"
	build/venv-bundle/bin/pyinstaller --noconfirm --log-level WARN packaging/clusterapp.spec

pins: build/venv-pins/pyvenv.cfg
	build/venv-pins/bin/python -m pip install --quiet uv
	build/venv-pins/bin/uv pip compile --quiet --upgrade --universal --python-version 3.11 \
		--extra test --extra bundle --no-annotate --custom-compile-command "make pins" \
		--output-file packaging/constraints.txt pyproject.toml

clean:
	rm -rf .venv build dist *.egg-info

system:
	@sh packaging/system-packages.sh qt

%/pyvenv.cfg:
	@test -n "$(PYTHON)" || { echo "clusterapp needs Python 3.11 or newer." >&2; exit 1; }
	@sh packaging/system-packages.sh venv "$(PYTHON)"
	"$(PYTHON)" -m venv $* || { rm -f $@; exit 1; }

.venv/has-app: .venv/pyvenv.cfg $(REQUIREMENTS)
	.venv/bin/python $(INSTALL) --editable .
	@touch $@

.venv/has-tests: .venv/pyvenv.cfg $(REQUIREMENTS)
	.venv/bin/python $(INSTALL) --editable ".[test]"
	@touch $@ .venv/has-app

build/venv-bench/has-peers: build/venv-bench/pyvenv.cfg $(REQUIREMENTS)
	@sh packaging/system-packages.sh bench build/venv-bench/bin/python
	build/venv-bench/bin/python $(INSTALL) --editable ".[bench]"
	@touch $@
