# SPDX-License-Identifier: (LGPL-2.1 OR BSD-2-Clause)
#
# make [O=dir]		builds the samples against the library in this tree

O	?= .
LIB_O	?= $(O)/libperf_counter
CFLAGS	?= -O2 -g

samples	:= $(patsubst %.c,$(O)/%,$(wildcard *.c))

all: $(samples)

include ../../tools/lib/perf_counter/use.mk

$(samples): $(O)/%: %.c $(LIB_A)
	@mkdir -p $(@D)
	$(CC) $(WARNINGS) $(LIB_CFLAGS) $(CFLAGS) $(LDFLAGS) -o $@ $^

clean: clean-lib
	$(RM) $(samples)

.PHONY: all clean
