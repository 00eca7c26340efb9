BUILD ?= build
CMAKE_FLAGS ?=
JOBS ?= $(shell nproc)
FUZZ_SECONDS ?= 900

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
	third_party/install.sh clang-19 libclang-rt-19-dev
	cmake -S . -B build-sanitize -G Ninja -DCMAKE_BUILD_TYPE=None -DCMAKE_CXX_COMPILER=clang++-19 \
	  -DBQEMU_SANITIZE=ON -DBQEMU_BUILD_BENCHMARKS=OFF
	cmake --build build-sanitize -j $(JOBS)

sanitize: sanitized
	ctest --test-dir build-sanitize --output-on-failure --exclude-regex package

fuzz: sanitized
	tests/fuzz/run.sh build-sanitize $(FUZZ_SECONDS)

bench: setup
	$(MAKE) all
	bench/run.sh $(BUILD)

clean:
	rm -rf $(BUILD) build-wheel build-sanitize
