# SPDX-License-Identifier: GPL-2.0
#
# The library's tests: static, and in both widths, each with a library of its own.

O	?= .
TESTS	:= $(basename $(wildcard *_test.c))
flags	:= -std=gnu11 -O2 -g -D_GNU_SOURCE -Wall -Wextra -Werror -pthread

all: $(foreach bits,64 32,$(TESTS:%=$(O)/$(bits)/%))

include ../../../testing/selftests/perf_counter/test.mk

$(O)/%/libperf_counter.a: always
	@$(MAKE) --no-print-directory -C .. O=$(abspath $(@D)) NO_LIBPFM=1 CFLAGS='-m$* -O2 -g' static

define rule
$(O)/$(1)/%.o: $(HARNESS_DIR)/%.c $(HARNESS_HEADERS)
	@mkdir -p $$(@D)
	$$(CC) -m$(1) $$(flags) $(HARNESS_CFLAGS) -c -o $$@ $$<

$(O)/$(1)/%_test: %_test.c support.h $(HARNESS_SOURCES:$(HARNESS_DIR)/%.c=$(O)/$(1)/%.o) \
		  $(O)/$(1)/libperf_counter.a
	$$(CC) -m$(1) $$(flags) $(HARNESS_CFLAGS) -I$$(@D)/include -static -o $$@ \
		$$(filter-out %.h,$$^)
endef
$(foreach bits,64 32,$(eval $(call rule,$(bits))))

.PHONY: all always
.SECONDARY:
