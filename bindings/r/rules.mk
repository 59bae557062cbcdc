R_BUILD := $(CURDIR)/build/r
R_PACKAGE := $(R_BUILD)/osre_$(shell sed -n 's/^Version: //p' bindings/r/DESCRIPTION).tar.gz
R_OFFLINE := R_PROFILE_USER="$(CURDIR)/bindings/r/checkout/profile.R"
R_PREBUILT := $(R_OFFLINE) OSRE_ARCHIVE="$(RELEASE)/libosre.a"
INSTALL_R := mkdir -p "$(R_BUILD)/library" && \
	{ $(R_PREBUILT) R CMD INSTALL -l "$(R_BUILD)/library" "$(R_PACKAGE)" >"$(R_BUILD)/install.log" 2>&1 || \
	{ cat "$(R_BUILD)/install.log"; false; }; }
RUN_R := $(R_OFFLINE) R_LIBS="$(R_BUILD)/library$${R_LIBS:+:$$R_LIBS}" Rscript

# $(call with-r,PACKAGES,COMMAND) packs the package and runs the command, or names what is absent and succeeds.
with-r = @absent=R; command -v Rscript >/dev/null && \
	absent=$$(Rscript -e 'cat(Filter(function(name) !nzchar(system.file(package = name)), commandArgs(TRUE)))' $(1)); \
	if [ -n "$$absent" ]; then echo "SKIPPED: $@ needs $$absent"; else $(PACK_R) >/dev/null && $(2); fi
PACK_R := mkdir -p "$(R_BUILD)" && (cd "$(R_BUILD)" && R CMD build "$(CURDIR)/bindings/r")

.PHONY: test-r lint-r bench-r test-install-r package-r
test: test-r
lint: lint-r
test-install: test-install-r

# A source package with the crate inside.
package-r:
	$(PACK_R)

test-r: library fixtures
	$(call with-r,testthat bit64,\
		$(R_PREBUILT) OSRE_CHECKOUT="$(CURDIR)" _R_CHECK_TESTS_NLINES_=0 \
		R CMD check --no-manual -o "$(R_BUILD)" "$(R_PACKAGE)" && \
		! grep -q '^Status:.*WARNING' "$(R_BUILD)/osre.Rcheck/00check.log")

lint-r: library
	$(call with-r,lintr,$(INSTALL_R) && \
		$$(R CMD config CC) -Wall -Wextra -Werror -fsyntax-only -Iinclude $$(R CMD config --cppflags) bindings/r/*/*.c && \
		$(RUN_R) -e 'lints <- lintr::lint_dir("bindings/r"); print(lints); quit(status = length(lints) > 0)')

# A background job inherits an ignored SIGINT, which R would go on ignoring.
bench-r: library
	$(call with-r,base,$(INSTALL_R) && cp bindings/r/checkout/bare.c "$(R_BUILD)" && \
		PKG_CPPFLAGS=-Iinclude PKG_LIBS="$(R_BUILD)/library/osre/libs/osre.so" \
		R CMD SHLIB --preclean build/r/bare.c >/dev/null && \
		env --default-signal=INT $(RUN_R) bindings/r/checkout/overhead.R build/r/bare.so)

test-install-r:
	$(call with-r,remotes,CARGO_TARGET_DIR="$(CURDIR)/build/install-target" $(R_OFFLINE) \
		Rscript bindings/r/checkout/install.R "$(R_PACKAGE)")
