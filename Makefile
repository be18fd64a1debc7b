# A thin front for CMake's presets.
#
#   make          the program and the libraries, in build/release
#   make PROFILE= the same in a third of the time, without profile-guided optimisation
#   make demo     compile an example, show its code and statistics, and run it
#   make test     every test, in a build with AddressSanitizer and UndefinedBehaviorSanitizer
#   make lint     the formatter and the linters
#   make bench CORPUS=DIR  compare compile time and code with RADV and ACO
#   make coverage the share of the lines of src/ that the tests run; SUITES=REGEX picks some
#   make install  into PREFIX
#   make deb      a Debian package, in build
#   make check-packages  use wavec from that package, and through FetchContent
#
# Each first installs what it needs on Debian, and names it elsewhere.

PREFIX ?= /usr/local
TARGET ?= gfx1100
PROFILE ?= use
WERROR ?= OFF
JOBS ?= $(shell getconf _NPROCESSORS_ONLN)

.PHONY: all demo test lint bench coverage deb check-packages install clean

all:
	@scripts/need-packages build
	$(if $(filter use,$(PROFILE)),scripts/train-profile $(JOBS))
	cmake --preset release -DWAVEC_WERROR=$(WERROR) -DWAVEC_TESTS=OFF -DWAVEC_PROFILE=$(PROFILE)
	cmake --build build/release --parallel $(JOBS)

demo: all
	@examples/demo build/release/wavec

test:
	@scripts/need-packages build test
	cmake --preset debug -DWAVEC_WERROR=$(WERROR)
	cmake --build build/debug --parallel $(JOBS)
	ctest --test-dir build/debug --parallel $(JOBS) --output-on-failure

lint:
	@scripts/need-packages build test lint
	cmake --preset debug -DWAVEC_WERROR=$(WERROR)
	scripts/lint build/debug $(JOBS)

coverage:
	@scripts/need-packages build test coverage
	scripts/coverage $(JOBS) '$(SUITES)'

bench: all
	@test -d "$(CORPUS)" || { echo "Name a folder of NAME.STAGE.spv files: make bench CORPUS=DIR" >&2; exit 2; }
	@scripts/need-packages bench
	bench/scoreboard "$(CORPUS)" --wavec build/release/wavec --target $(TARGET) --time 3 --csv build/ratios.csv
	bench/passes "$(CORPUS)" --wavec build/release/wavec --target $(TARGET)
	gnuplot -c bench/chart.gp build/ratios.csv $(TARGET) > build/ratios.svg

deb: all
	@scripts/need-packages deb
	cpack --config build/release/CPackConfig.cmake -B build

check-packages: all
	@scripts/need-packages test deb
	tests/install/check deb build/release
	JOBS=$(JOBS) tests/install/check fetch build/release

install: all
	cmake --install build/release --prefix $(PREFIX)

clean:
	rm -rf build
