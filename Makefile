# SPDX-License-Identifier: GPL-2.0
#
# "make help" lists the targets. Documentation/perf_counter/building.rst has more.

ifneq ($(words $(CURDIR)),1)
$(error neither make nor Linux can build in a path with a space: $(CURDIR))
endif

KERNEL	?= default
KERNELS	?= default
PREFIX	?= /usr/local
JOBS	?= $(shell nproc)
WERROR	?= $(if $(filter test test-slow stress coverage lint,$(MAKECMDGOALS)),1,0)
export JOBS LINUX KERNEL_SRC WERROR

# These are the user's text, not make's.
override CMD := $(value CMD)
override T := $(value T)
override ON := $(value ON)
export CMD ON $(if $(T),T)

# Each step uses every CPU by itself.
.NOTPARALLEL:
MAKEFLAGS += --no-print-directory
.SILENT:

all: machine samples selftests kernel	## everything, into out/

run: machine				## count CMD='...', or an example, in the guest
	scripts/run

test: all test-programs deb-packages kernel-debug kernel-i386 ## lint and test; T=, ON= pick tests and machines
	scripts/run-tests scripts/plans/test

test-slow: all test-programs deb-packages slow-packages kernel-debug kernel-distro kernel-i386 ## each patch, each Linux and more
	scripts/run-tests scripts/plans/slow

stress: all test-programs kernel-debug	## torture and fuzz; MINUTES=, SEED=
	scripts/run-tests scripts/plans/stress

coverage: all test-packages kernel-debug ## the lines of our kernel code that the tests run
	ON='^(debug|coverage)' scripts/run-tests scripts/plans/test
	cat out/coverage/summary

bench: all bench-packages kernel-distro	## costs beside those of perf_events
	scripts/bench

hardware-report: all bench-packages	## check a real PMU against perf_events, and write a report
	scripts/hardware-report

lint: test-packages tools kernel-default kernel-i386 ## style, types, layers and circles of calls
	scripts/run-tests scripts/plans/test.d/lint

series: packages			## the patch series, into out/series/
	scripts/make-series out/series

# Under sudo, building would start again in root's cache.
install: $(if $(SUDO_USER),,machine $(KERNELS:%=kernel-%)) ## PREFIX=, DESTDIR=, KERNELS=
	PREFIX='$(PREFIX)' DESTDIR='$(DESTDIR)' KERNELS='$(KERNELS)' scripts/install

deb: machine deb-packages $(KERNELS:%=kernel-%) ## Debian packages, into out/deb/
	KERNELS='$(KERNELS)' scripts/make-debs out/deb

dist: machine $(KERNELS:%=kernel-%)	## one tarball that runs on any Linux, into out/dist/
	KERNELS='$(KERNELS)' scripts/make-dist out/dist

kernel-deb: deb-packages		## a kernel package from CONFIG=, into out/deb/
	scripts/make-kernel-deb out/deb $(if $(CONFIG),'$(CONFIG)')

lib: packages				## only the library
	scripts/build-part lib

# The vendors' names of events come from Linux's source, and the tool works without them.
tools: lib				## only the library and perf-counter
	scripts/build-part tool
	scripts/build-event-lists || echo "The tool is built, but lacks the vendors' event lists." >&2

event-lists: packages			## only the vendors' names of events
	scripts/build-event-lists

samples selftests: lib
	scripts/build-part $@

test-programs: lib test-packages
	scripts/build-part $$(find vm tools -path '*/tests/Makefile' -printf '%h\n')

machine: packages
	scripts/build-machine lib tool vm

vm: packages				## only perf-counter-vm and its emulator
	scripts/build-part vm
	scripts/build-qemu

kernel: kernel-$(KERNEL)		## only the guest's kernel; KERNEL=default|debug|distro|i386

kernel-%: packages
	scripts/build-kernel $*

packages:
	scripts/install-packages scripts/packages

bench-packages: test-packages
test-packages slow-packages bench-packages deb-packages: packages
	scripts/install-packages scripts/packages-$(@:-packages=)

clean:					## remove out/; the cache stays
	rm -rf out

help:
	sed -n 's/^\([a-z-]*\):.*## /\1\t/p' Makefile | expand -t 17
	echo 'LINUX=VERSION or KERNEL_SRC=PATH picks the Linux for any of them.'

.PHONY: all run test test-slow stress coverage bench hardware-report lint series install \
	deb dist kernel-deb lib tools event-lists samples selftests test-programs machine vm \
	kernel packages test-packages slow-packages bench-packages deb-packages clean help
