# A thin front for CMake's presets.
#
#   make          the program and the libraries, in build/release
#   make demo     compile an example, show its code and statistics, and run it
#   make test     every test, in a build with AddressSanitizer and UndefinedBehaviorSanitizer
#   make lint     the formatter and the linters
#   make install  into PREFIX
#
# Each first installs what it needs on Debian, and names it elsewhere.

PREFIX ?= /usr/local
WERROR ?= OFF
JOBS ?= $(shell getconf _NPROCESSORS_ONLN)

.PHONY: all demo test lint install clean

all:
	@scripts/need-packages build
	cmake --preset release -DWAVEC_WERROR=$(WERROR) -DWAVEC_TESTS=OFF
	cmake --build build/release --parallel $(JOBS)

demo: all
	@scripts/need-packages demo
	@examples/demo build/release/wavec

test:
	@scripts/need-packages build demo test
	cmake --preset debug -DWAVEC_WERROR=$(WERROR)
	cmake --build build/debug --parallel $(JOBS)
	ctest --test-dir build/debug --parallel $(JOBS) --output-on-failure

lint:
	@scripts/need-packages build test lint
	cmake --preset debug -DWAVEC_WERROR=$(WERROR)
	scripts/lint build/debug $(JOBS)

install: all
	cmake --install build/release --prefix $(PREFIX)

clean:
	rm -rf build
