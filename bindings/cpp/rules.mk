CXXFLAGS ?= -O1
CPP_TESTS := build/bindings/cpp/tests
CPP_SOURCES := include/osre.hpp $(wildcard examples/cpp/*.cpp bindings/cpp/*.cpp bindings/cpp/tests/*.?pp)
HAS_CXX := $(shell command -v $(firstword $(CXX)))
EIGEN = $(patsubst -I%,-isystem %,$(shell pkg-config --cflags eigen3 2>/dev/null))
BUILD_CPP = $(CXX) -std=c++17 $(WARNINGS) -Wconversion $(CXXFLAGS) -Iinclude

.PHONY: test-cpp test-eigen test-install-cpp lint-cpp bench-cpp

build/%: %.cpp include/osre.hpp include/osre.h bindings/cpp/tests/check.hpp | library
	@mkdir -p $(@D) && $(BUILD_CPP) $(if $(findstring eigen,$@),$(EIGEN)) $< -o $@ $(LINK)

test: test-cpp test-eigen
test-install: test-install-cpp
lint: lint-cpp

ifdef HAS_CXX
test-cpp: fixtures $(CPP_TESTS)/fixtures $(CPP_TESTS)/interface build/examples/cpp/intervals
	@cd build/fixtures && ../../$(CPP_TESTS)/fixtures
	@sh tests/c/memcheck.sh 0 $(CPP_TESTS)/interface
	@sh tests/c/memcheck.sh 0 build/examples/cpp/intervals 40 60
	@sh tests/c/memcheck.sh 1 build/examples/cpp/intervals 2 60
	@sh tests/c/pages.sh cpp $(BUILD_CPP) -- $(LINK)
	@echo "C++: ok"
else
test-cpp:
	@echo "SKIPPED: the C++ tests, since there is no C++ compiler"
endif

test-eigen: $(if $(and $(HAS_CXX),$(EIGEN)),$(CPP_TESTS)/eigen)
	@$(or $<,echo "SKIPPED: the C++ views of Eigen matrices; pkg-config finds no eigen3 or there is no C++ compiler")

test-install-cpp: library
	@CARGO_TARGET_DIR="$(RELEASE)/.." sh bindings/cpp/tests/install.sh

lint-cpp:
	clang-format --dry-run --Werror $(CPP_SOURCES)
	$(BUILD_CPP) $(EIGEN) -Werror -fsyntax-only $(filter %.cpp,$(CPP_SOURCES))
	$(CPPCHECK) --std=c++17 $(filter %.cpp,$(CPP_SOURCES))

bench-cpp: build/bindings/cpp/bench
	@$<
