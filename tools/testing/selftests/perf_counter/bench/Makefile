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

all: $(O)/perf_counter_bench

include ../../../../lib/perf_counter/use.mk

$(O)/perf_counter_bench: $(wildcard *.c *.h) Makefile $(LIB_A)
	$(CC) $(flags) $(LIB_CFLAGS) $(CFLAGS) -static -o $@ $(filter %.c,$^) $(LIB_A)

# Only the whole programs need these. The target is the last file that the script makes.
inputs: $(O)/inputs/gtest

$(O)/inputs/gtest: make-inputs.sh
	./make-inputs.sh $(@D)

clean: clean-lib
	$(RM) -r $(O)/perf_counter_bench $(O)/inputs

.PHONY: all inputs clean
