BUILD ?= build
CMAKE_FLAGS ?=
JOBS ?= $(shell nproc)

.PHONY: cli all setup configure demo test test-clients bench clean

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

bench: setup
	$(MAKE) all
	bench/run.sh $(BUILD)

clean:
	rm -rf $(BUILD) build-wheel
