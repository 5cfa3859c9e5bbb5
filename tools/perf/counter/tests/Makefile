# SPDX-License-Identifier: GPL-2.0
#
# The programs that the tests of stat and list need, and the fuzz targets.

O	?= .
LIB_O	?= $(O)/libperf_counter
CFLAGS	?= -O2 -g
CLANG	?= clang

all: $(addprefix $(O)/,work tenant marked family quote_test topdown_test fuzz_events fuzz_baseline)

include ../../../lib/perf_counter/use.mk
include ../../../testing/selftests/perf_counter/test.mk

flags	:= -std=gnu11 -D_GNU_SOURCE -Wall -Wextra -Werror -I.. $(LIB_CFLAGS)
sanitize := -O1 -g -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all

# With plain -static, gcc 14 has a program sort its unwind table before main().
$(O)/work $(O)/tenant: $(O)/%: %.c Makefile
	@mkdir -p $(@D)
	$(CC) $(flags) $(CFLAGS) -static-pie -pthread -o $@ $<

$(O)/marked $(O)/family: $(O)/%: %.c $(LIB_A)
	$(CC) $(flags) $(CFLAGS) -pthread -o $@ $^

$(O)/quote_test: quote_test.c ../util/quote.c $(HARNESS_SOURCES) $(HARNESS_HEADERS)
	@mkdir -p $(@D)
	$(CC) $(flags) $(CFLAGS) $(HARNESS_CFLAGS) -o $@ $(filter %.c,$^)

# The harness has a note() too.
$(O)/topdown.o: $(addprefix ../,count/topdown.c count/events.c util/util.c util/quote.c) $(LIB_A)
	$(CC) $(flags) $(CFLAGS) -Dnote=note_of_tool -r -o $@ $(filter %.c,$^)

$(O)/topdown_test: topdown_test.c $(O)/topdown.o $(HARNESS_SOURCES) $(HARNESS_HEADERS) $(LIB_A)
	$(CC) $(flags) $(CFLAGS) $(HARNESS_CFLAGS) -o $@ $(filter-out %.h,$^) -lm

# The library's parser, with what it calls.
parser	:= error $(patsubst $(LIB_SRC)/%.c,%,$(wildcard $(LIB_SRC)/names/*.c $(LIB_SRC)/kernel/*.c))

vpath %.c ../util ../count ../gate $(LIB_SRC)

$(O)/%.fuzz.o: %.c Makefile | $(LIB_A)
	@mkdir -p $(@D)
	$(filter %ccache,$(CC)) $(CLANG) $(flags) -iquote $(LIB_SRC) $(sanitize) \
		-MMD -MP -MT $@ -c -o $@ $<

$(O)/fuzz_events: $(patsubst %,$(O)/%.fuzz.o,fuzz_events $(parser))
	$(CLANG) $(sanitize) -o $@ $^

reader	:= baseline benchmark containers costs json json_file quote util

$(O)/fuzz_baseline: $(patsubst %,$(O)/%.fuzz.o,fuzz_baseline $(reader))
	$(CLANG) $(sanitize) -o $@ $^ -ljansson -liberty -lm

-include $(wildcard $(O)/*.d $(O)/*/*.d)

.PHONY: all
