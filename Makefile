BUILD ?= build
CMAKE_FLAGS ?=
JOBS ?= $(shell nproc)
FUZZ_SECONDS ?= 900
SANITIZER ?= address

.PHONY: cli all setup configure demo test test-clients sanitized sanitize fuzz bench clean

cli: configure
	cmake --build $(BUILD) -j $(JOBS) --target bqemu_cli

all: configure
	cmake --build $(BUILD) -j $(JOBS)

setup:
	third_party/install.sh

configure:
	cmake -S . -B $(BUILD) -G Ninja -DCMAKE_BUILD_TYPE=Release $(CMAKE_FLAGS)

demo: setup
	$(MAKE) cli
	docs/examples/demo.sh $(BUILD)/bin/bqemu

test: setup
	$(MAKE) all
	ctest --test-dir $(BUILD) --output-on-failure

test-clients: setup
	$(MAKE) cli
	CMAKE_ARGS="$(CMAKE_FLAGS)" tests/clients/run.sh $(BUILD)

sanitized: setup
	third_party/install.sh clang-22 libclang-rt-22-dev
	cmake -S . -B build-$(SANITIZER) -G Ninja -DCMAKE_BUILD_TYPE=None -DCMAKE_CXX_COMPILER=clang++-22 \
	  -DBQEMU_SANITIZE=$(SANITIZER) -DBQEMU_BUILD_BENCHMARKS=OFF
	cmake --build build-$(SANITIZER) -j $(JOBS)

sanitize: sanitized
	ctest --test-dir build-$(SANITIZER) -j $(JOBS) --output-on-failure --exclude-regex package

fuzz: sanitized
	tests/fuzz/run.sh build-address $(FUZZ_SECONDS)

bench: setup
	$(MAKE) all
	bench/run.sh $(BUILD)

clean:
	rm -rf $(BUILD) build-wheel build-address build-thread
