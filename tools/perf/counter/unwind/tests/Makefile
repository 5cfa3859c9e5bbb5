# SPDX-License-Identifier: GPL-2.0
#
# The programs that the tests of unwinding need, on the host and in a guest.

O	?= .
LIB_O	?= $(O)/libperf_counter
TOOL_O	:= $(abspath $(LIB_O)/../tool)
CFLAGS	?= -O2 -g
CLANG	?= clang

callees	:= $(addprefix $(O)/callee,-64 -32 -static -debug-frame -no-table)

all: $(callees) $(addprefix $(O)/,compare_code fuzz_code fuzz_table stepper stray)

include ../../../../lib/perf_counter/use.mk

strict	:= -std=gnu11 -D_GNU_SOURCE -Wall -Wextra -Werror
flags	:= $(strict) -D_FILE_OFFSET_BITS=64 -I../.. $(LIB_CFLAGS)
libs	:= -ldw -lelf -liberty -lz -lzstd

$(O)/callee-32: kind := -m32
$(O)/callee-static: kind := -static
$(O)/callee-debug-frame: kind := -g -fno-asynchronous-unwind-tables
$(O)/callee-no-table: kind := -fno-asynchronous-unwind-tables
$(callees): callee.c Makefile
	@mkdir -p $(@D)
	$(CC) $(strict) -O2 -fomit-frame-pointer -Wl,--build-id,-z,lazy $(kind) -pthread -o $@ $<

# The recorder under test is the tool's own objects.
recorder := $(patsubst ../../%.c,$(TOOL_O)/%.o, \
	      $(wildcard $(patsubst %,../../%/*.c,perf_data record symbols target unwind util)))

$(O)/recorder.a: always | $(LIB_A)
	@mkdir -p $(@D)
	@$(MAKE) --no-print-directory -C ../.. O=$(TOOL_O) LIB_O=$(abspath $(LIB_O))
	$(RM) $@
	$(AR) qcsT $@ $(recorder)

$(O)/compare_code $(O)/stepper $(O)/stray: $(O)/%: %.c $(O)/recorder.a $(LIB_A)
	$(CC) $(flags) $(CFLAGS) -o $@ $^ $(libs)

vpath %.c .. ../../symbols ../../util
sanitize := -O1 -g -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all
fuzzed	:= fuzz_table build_id containers debug_file debuginfod expression go_module go_rule \
	   go_table locate memory quote sections segments step table util vdso

$(O)/%.fuzz.o: %.c Makefile | $(LIB_A)
	@mkdir -p $(@D)
	$(filter %ccache,$(CC)) $(CLANG) $(flags) $(sanitize) -MMD -MP -MT $@ -c -o $@ $<

$(O)/fuzz_table: $(fuzzed:%=$(O)/%.fuzz.o)
$(O)/fuzz_code: $(patsubst %,$(O)/%.fuzz.o,fuzz_code follow instruction)
$(O)/fuzz_code $(O)/fuzz_table:
	$(CLANG) $(sanitize) -o $@ $^ $(libs)

-include $(wildcard $(O)/*.d)

.PHONY: all always
