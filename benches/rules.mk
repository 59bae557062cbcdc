# `make bench` rewrites the tables of docs/performance.md, which describes these settings.
PARTS :=
EFFORT := 1
PAGE := docs/performance.md

PEERS := build/peers
PEERS_PYTHON := $(PEERS)/venv/bin/python
MICROMAMBA ?= micromamba

.PHONY: peers-r

bench: library $(PEERS)/venv/installed $(if $(filter sparse,$(or $(PARTS),sparse)),peers-r)
	@$(PEERS_PYTHON) bindings/python/tools/stage.py "$(RELEASE)" "$(PYTHON_SITE)"
	@$(WITH_OSRE) PEERS_RSCRIPT="$$(command -v $(PEERS)/r/bin/Rscript || echo Rscript)" \
		$(PEERS_PYTHON) benches/peers/run.py --effort $(EFFORT) --page "$(PAGE)" $(PARTS)

$(PEERS)/venv/installed: benches/peers/requirements.txt
	$(PYTHON) -m venv $(PEERS)/venv
	$(PEERS_PYTHON) -m pip install --quiet --no-cache-dir -r $<
	@touch $@

# An Rscript on the PATH serves if it has both packages.
peers-r:
	@test -x $(PEERS)/r/bin/Rscript || Rscript -e 'library(glmnet); library(grpreg)' >/dev/null 2>&1 || \
		$(MICROMAMBA) create --yes --quiet --root-prefix "$(CURDIR)/$(PEERS)/mamba" --prefix "$(CURDIR)/$(PEERS)/r" \
		--override-channels --channel conda-forge r-base r-glmnet r-grpreg
