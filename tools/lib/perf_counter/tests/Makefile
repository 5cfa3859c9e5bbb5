# SPDX-License-Identifier: GPL-2.0
#
# The library's tests: static, and in both widths, each with a library of its own.

O	?= .
HARNESS	:= ../../../testing/selftests/perf_counter
TESTS	:= $(basename $(wildcard *_test.c))
flags	:= -std=gnu11 -O2 -g -D_GNU_SOURCE -Wall -Wextra -Werror -pthread -I$(HARNESS)

all: $(foreach bits,64 32,$(TESTS:%=$(O)/$(bits)/%))

$(O)/%/libperf_counter.a: always
	@$(MAKE) --no-print-directory -C .. O=$(abspath $(@D)) NO_LIBPFM=1 CFLAGS='-m$* -O2 -g' static

$(O)/%/harness.o: $(HARNESS)/harness.c $(HARNESS)/harness.h
	@mkdir -p $(@D)
	$(CC) -m$* $(flags) -c -o $@ $<

define rule
$(O)/$(1)/%_test: %_test.c support.h $(O)/$(1)/harness.o $(O)/$(1)/libperf_counter.a
	$$(CC) -m$(1) $$(flags) -I$$(@D)/include -static -o $$@ $$(filter-out %.h,$$^)
endef
$(foreach bits,64 32,$(eval $(call rule,$(bits))))

.PHONY: all always
.SECONDARY:
