# SPDX-License-Identifier: GPL-2.0
#
# The benchmark, for x86-64. It is static, so that what a fork has to copy does
# not depend on the machine's C library.

O		?= .
LIB_O		:= $(O)/lib
LIB_MAKEFLAGS	:= NO_LIBPFM=1

flags := -O2 -g -std=gnu11 -D_GNU_SOURCE -Wall -Wextra -Werror -static -pthread

all: $(O)/perf_counter_bench

include ../../../../lib/perf_counter/use.mk

$(O)/perf_counter_bench: $(wildcard *.c *.h) Makefile $(LIB_A)
	$(CC) $(flags) $(LIB_CFLAGS) $(CFLAGS) -o $@ $(filter %.c,$^) $(LIB_A)

clean: clean-lib
	$(RM) $(O)/perf_counter_bench

.PHONY: all clean
