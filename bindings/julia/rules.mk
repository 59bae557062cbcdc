JULIA ?= julia
JULIA_LIBRARY := $(RELEASE)/libosre.$(if $(filter Darwin,$(shell uname)),dylib,so)
# A depot under build/ keeps the user's own untouched.
RUN_JULIA := JULIA_DEPOT_PATH="$(CURDIR)/build/julia/depot:" OSRE_LIBRARY="$(JULIA_LIBRARY)" \
	$(JULIA) --startup-file=no --project="$(CURDIR)/bindings/julia"

.PHONY: test-julia lint-julia bench-julia test-install-julia package-julia
test: test-julia
lint: lint-julia
test-install: test-install-julia

# The package with the library built in, for `Pkg.develop` on machines like this one.
package-julia: library
	@rm -rf build/julia/OSRE && mkdir -p build/julia/OSRE/deps
	@cp -R $(addprefix bindings/julia/,Project.toml src ext) LICENSE-* build/julia/OSRE
	@cp "$(JULIA_LIBRARY)" build/julia/OSRE/deps
	tar -czf build/julia/OSRE.tar.gz -C build/julia OSRE

ifeq ($(shell $(JULIA) --version 2>/dev/null | awk -F '[ .]' '$$3 > 1 || $$4 >= 12'),)
test-julia lint-julia bench-julia test-install-julia:
	@echo "SKIPPED: $@ needs Julia 1.12 or later"
else
test-julia: library fixtures
	$(RUN_JULIA) --depwarn=error bindings/julia/test/runtests.jl

lint-julia: library
	$(RUN_JULIA) bindings/julia/test/lint.jl

bench-julia: library
	@$(RUN_JULIA) bindings/julia/bench/overhead.jl

test-install-julia: package-julia
	CARGO_TARGET_DIR="$(CURDIR)/build/install-target" $(RUN_JULIA) bindings/julia/test/install.jl build/julia/OSRE.tar.gz
endif
