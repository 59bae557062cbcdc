PYTHON ?= python3
PYTHON_SITE := $(CURDIR)/build/python/site
PYTHON_SOURCES := bindings/python benches/peers
WITH_OSRE := PYTHONPATH="$(PYTHON_SITE)" PYTHONDONTWRITEBYTECODE=1 MPLCONFIGDIR="$(CURDIR)/build/python/matplotlib"

# $(call with-python,TARGET,MODULES,COMMAND) runs the command, or names what is absent and succeeds.
with-python = @if ! command -v $(PYTHON) >/dev/null; then echo "SKIPPED: $(1) needs $(PYTHON)"; \
	elif $(PYTHON) bindings/python/tools/requires.py $(1) $(2); then set -ex; $(3); fi
stage-python = $(PYTHON) bindings/python/tools/stage.py "$(RELEASE)" "$(PYTHON_SITE)"

.PHONY: test-python lint-python test-install-python bench-python readme-picture
test: test-python
lint: lint-python
test-install: test-install-python

test-python: fixtures
	$(call with-python,$@,cffi numpy pandas matplotlib sklearn dask distributed pytest,\
		$(stage-python); $(WITH_OSRE) $(PYTHON) -m pytest -q)

lint-python:
	$(call with-python,$@,ruff mypy numpy pandas-stubs cffi-stubs matplotlib dask,\
		$(PYTHON) -m ruff format --check $(PYTHON_SOURCES); $(PYTHON) -m ruff check $(PYTHON_SOURCES); \
		$(PYTHON) -m mypy bindings/python/osre bindings/python/tools benches/peers)

test-install-python:
	$(call with-python,$@,pip venv,$(PYTHON) bindings/python/tools/check_install.py)

bench-python: library
	$(call with-python,$@,cffi numpy pandas,$(stage-python); $(WITH_OSRE) $(PYTHON) bindings/python/tools/overhead.py)

readme-picture: library
	$(stage-python)
	$(WITH_OSRE) $(PYTHON) bindings/python/tools/picture.py docs/images/overview.png
