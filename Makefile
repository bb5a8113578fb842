# The front door. CMake does the building.
BUILD ?= build
CMAKE_FLAGS ?=
# Debian's own Python is the one that sees Debian's NumPy and pytest.
PYTHON ?= /usr/bin/python3

.PHONY: all deps demo test sanitize fuzz lint wheel r bench docs golden clean

all:
	@test -f $(BUILD)/build.ninja || cmake -S . -B $(BUILD) -G Ninja -DPLANTED_PYTHON=$(PYTHON) $(CMAKE_FLAGS)
	@cmake --build $(BUILD)

deps:
	@scripts/install-packages build

demo: deps
	@$(MAKE) --no-print-directory all
	@examples/demo.sh $(BUILD)/planted $(BUILD)/demo

test: deps
	@scripts/install-packages test
	@cmake -S . -B $(BUILD) -G Ninja -DPLANTED_PYTHON=$(PYTHON) -DPLANTED_TESTS=ON $(CMAKE_FLAGS)
	@cmake --build $(BUILD)
	@ctest --test-dir $(BUILD) --output-on-failure --parallel 2

sanitize:
	@$(MAKE) --no-print-directory test BUILD=build-sanitize CMAKE_FLAGS="$(CMAKE_FLAGS) -DPLANTED_SANITIZE=ON"

FUZZ_SECONDS ?= 300
fuzz: deps
	@scripts/install-packages test fuzz
	@scripts/fuzz $(FUZZ_SECONDS) $(ONLY)

lint: deps
	@scripts/install-packages test lint
	@scripts/lint

wheel: deps
	@scripts/install-packages wheel
	@scripts/build-wheel $(BUILD)/wheel

r: deps
	@scripts/install-packages r
	@scripts/build-r $(BUILD)/r
	@R CMD INSTALL $(BUILD)/r/planted_*.tar.gz

bench: deps
	@scripts/install-packages bench
	@$(MAKE) --no-print-directory all
	@cmake --build $(BUILD) --target benchmarks
	@scripts/python-tools build-tools/bench bench/requirements.txt
	@PLANTED_BUILD=$(BUILD) build-tools/bench/bin/python bench/run.py $(ONLY)

docs: all
	@$(PYTHON) scripts/write_docs.py $(BUILD) .

golden: all
	@PLANTED_BUILD=$(abspath $(BUILD)) PLANTED_WRITE_GOLDEN=1 $(PYTHON) -m pytest -q -p no:cacheprovider tests/pins/test_golden.py

clean:
	rm -rf build build-*
