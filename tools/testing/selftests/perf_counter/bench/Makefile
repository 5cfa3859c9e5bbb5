# SPDX-License-Identifier: GPL-2.0
#
# The benchmark, for x86-64. It is static, so that what a fork has to copy does
# not depend on the machine's C library.

O		?= .
LIB_O		:= $(O)/lib
LIB_MAKEFLAGS	:= NO_LIBPFM=1

flags := -O2 -g -std=gnu11 -D_GNU_SOURCE -Wall -Wextra $(if $(filter 1,$(WERROR)),-Werror) -pthread
# A row gives only as many of its values as are not zero.
flags += -Wno-missing-field-initializers

all: $(O)/perf_counter_bench $(O)/workloads

include ../../../../lib/perf_counter/use.mk

$(O)/perf_counter_bench: $(filter-out workloads.c,$(wildcard *.c *.h)) Makefile $(LIB_A)
	$(CC) $(flags) $(LIB_CFLAGS) $(CFLAGS) -static -o $@ $(filter %.c,$^) $(LIB_A)

$(O)/workloads: workloads.c Makefile
	$(CC) $(flags) $(CFLAGS) -fno-omit-frame-pointer -o $@ $<

clean: clean-lib
	$(RM) $(O)/perf_counter_bench $(O)/workloads

.PHONY: all clean
