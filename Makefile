# `make demo` and `make test` need only Rust and a C compiler.

CARGO ?= cargo
CFLAGS ?= -O2
PREFIX ?= /usr/local
# Set these on the command line; an environment variable of the same name is ignored.
DATA :=
RESPONSES := 1

# Only `make lint` turns these into errors, so that a newer compiler's warning cannot stop a user's build.
WARNINGS := -Wall -Wextra -Wpedantic -Wshadow
TARGET := $(or $(CARGO_TARGET_DIR),target)
RELEASE := $(if $(filter /%,$(firstword $(TARGET))),,$(CURDIR)/)$(TARGET)/release
LINK := -L"$(RELEASE)" -Wl,-rpath,"$(RELEASE)" -losre -lm
COMPILE_C = mkdir -p $(@D) && $(CC) -std=c99 $(WARNINGS) $(CFLAGS) -Iinclude $(filter %.c,$^) -o $@
C_SOURCES := $(wildcard examples/c/*.[ch] tests/c/*.[ch])

.PHONY: library install demo fixtures test test-rust test-c test-guest test-portable test-install lint lint-rust lint-c generate replicate bench clean

library:
	@$(CARGO) build --release --locked

# Under sudo cargo is seldom on the path, and then this installs what `make` built.
install: $(if $(shell command -v $(firstword $(CARGO))),library)
	CC="$(CC)" sh packaging/install.sh "$(RELEASE)" "$(DESTDIR)$(PREFIX)"

# The path goes through the environment, so that it may hold any character.
demo: export DEMO_FILE := $(value DATA)
unexport DATA
demo: build/demo
	@build/demo $${DEMO_FILE:+"$$DEMO_FILE" "$(RESPONSES)"}

build/demo: $(addprefix examples/c/,dataset.c dataset.h records.c records.h random.h)

build/%: examples/c/%.c include/osre.h | library
	@$(COMPILE_C) $(LINK)

build/tests/%: tests/c/%.c $(wildcard tests/c/*.h) include/osre.h | library
	@$(COMPILE_C) $(LINK) -pthread -ldl

build/tests/unload: LINK := -lm

# The results that every binding must reproduce; tests/c/fixtures.c lists the cases.
fixtures: build/tests/fixtures
	@rm -rf build/fixtures && mkdir build/fixtures && cd build/fixtures && ../tests/fixtures

test: test-rust test-c test-guest test-portable

test-rust:
	$(CARGO) test --locked

test-c: build/demo fixtures build/tests/sequences build/tests/cancel
	@sh tests/c/demo.sh
	@build/tests/sequences
	@sh tests/c/memcheck.sh 0 build/tests/cancel
	@sh tests/c/pages.sh c $(CC) -std=c99 $(WARNINGS) -Iinclude -- $(LINK)

# How the library behaves in its host's process. These tests reach into the GNU C library.
ifneq ($(shell getconf GNU_LIBC_VERSION 2>/dev/null),)
test-guest: $(addprefix build/tests/,threads unload memory_cap)
	@build/tests/threads
	@build/tests/unload "$(RELEASE)/libosre.so"
	@build/tests/memory_cap
else
test-guest:
	@echo "SKIPPED: the tests of threads, unloading and memory caps, which need the GNU C library"
endif

test-portable: fixtures
	@sh tests/c/portable.sh

lint: lint-rust lint-c

lint-rust:
	$(CARGO) fmt --check
	$(CARGO) clippy --locked --all-targets -- -D warnings

CPPCHECK := cppcheck --quiet --error-exitcode=1 --enable=warning,performance,portability --inline-suppr -Iinclude

lint-c:
	clang-format --dry-run --Werror $(C_SOURCES)
	$(CC) -std=c99 $(WARNINGS) -Werror -fsyntax-only -Iinclude $(filter %.c,$(C_SOURCES))
	$(CPPCHECK) --std=c99 $(filter %.c,$(C_SOURCES))

# Each binding adds its own test-NAME to `test`, lint-NAME to `lint`, and test-install-NAME to `test-install`.
include $(wildcard bindings/*/rules.mk)
include benches/rules.mk

# Rewrites include/osre.h and docs/options.md, which `make test` compares with the source.
generate:
	OSRE_GENERATE=1 $(CARGO) test --test generated

# Reruns the papers' tables, and puts them below the marker in docs/replication.md.
REPLICATIONS := 500
replicate:
	@mkdir -p build && sed '/<!-- tables -->/q' docs/replication.md >build/replication.md
	$(CARGO) run --release --locked --example replicate -- $(REPLICATIONS) >>build/replication.md
	@mv build/replication.md docs/replication.md && cat docs/replication.md

clean:
	$(CARGO) clean
	rm -rf build
