# `make demo` and `make test` need only Rust and a C compiler.

CARGO ?= cargo
CFLAGS ?= -O2
WARNINGS := -Wall -Wextra -Wpedantic -Werror
RELEASE := $(abspath $(or $(CARGO_TARGET_DIR),target)/release)
LINK := -L"$(RELEASE)" -Wl,-rpath,"$(RELEASE)" -losre -lm

.PHONY: library fixtures demo test test-rust lint lint-rust generate replicate bench clean

library:
	@$(CARGO) build --release --locked

build/%: examples/c/%.c include/osre.h | library
	@mkdir -p build
	@$(CC) -std=c99 $(WARNINGS) $(CFLAGS) -Iinclude $(filter %.c,$^) -o $@ $(LINK)

build/tests/%: tests/c/%.c tests/c/support.h include/osre.h | library
	@mkdir -p build/tests
	@$(CC) -std=c99 $(WARNINGS) $(CFLAGS) -Iinclude $< -o $@ $(LINK)

# The results that every binding must reproduce; tests/c/fixtures.c lists the cases.
fixtures: build/tests/fixtures
	@mkdir -p build/fixtures && cd build/fixtures && ../tests/fixtures

# Each binding adds its own test-NAME to `test`, and lint-NAME to `lint`.
include $(wildcard bindings/*/rules.mk)

test: test-rust

test-rust:
	$(CARGO) test --locked

lint: lint-rust

lint-rust:
	$(CARGO) fmt --check
	$(CARGO) clippy --locked --all-targets -- -D warnings

# Rewrites include/osre.h and docs/options.md, which `make test` compares with the source.
generate:
	OSRE_GENERATE=1 $(CARGO) test --test generated

clean:
	$(CARGO) clean
	rm -rf build
