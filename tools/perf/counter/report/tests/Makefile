# SPDX-License-Identifier: GPL-2.0
#
# The programs that the tests of record, report and top need.

O	?= .
LIB_O	?= $(O)/libperf_counter
CFLAGS	?= -O2 -g
CLANG	?= clang

all: $(addprefix $(O)/,busy busy-fixed fabricate fuzz_recording)

include ../../../../lib/perf_counter/use.mk

vpath %.c .. ../../perf_data ../../symbols ../../util
flags	:= -std=gnu11 -D_GNU_SOURCE -Wall -Wextra -Werror -I../.. $(LIB_CFLAGS)
libs	:= -ldw -lelf -liberty
common	:= containers events quote symtab util
writing	:= $(common) fabricate translate writer
reading	:= $(common) flame fuzz_recording machine objects order profile reader table table_print \
	   tree

# Every function has a frame and is called as written, whatever CFLAGS says.
plain	:= -std=gnu11 -D_GNU_SOURCE -Wall -Wextra -Werror -O0 -g -Wl,--build-id

$(O)/libbusy.so: libbusy.c spin.h Makefile
	@mkdir -p $(@D)
	$(CC) $(plain) -shared -fPIC -o $@ $<

$(O)/busy: position := -pie -fPIE
$(O)/busy-fixed: position := -no-pie -fno-PIE
$(O)/busy $(O)/busy-fixed: busy.c spin.h $(O)/libbusy.so
	$(CC) $(plain) $(position) -pthread -o $@ $< -L$(O) -lbusy -Wl,-rpath,'$$ORIGIN'

$(O)/%.o: %.c Makefile | $(LIB_A)
	@mkdir -p $(@D)
	$(CC) $(flags) $(CFLAGS) -MMD -MP -MT $@ -c -o $@ $<

$(O)/fabricate: $(writing:%=$(O)/%.o) $(LIB_A)
	$(CC) $(CFLAGS) -o $@ $^ $(libs)

sanitize := -O1 -g -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all

$(O)/%.fuzz.o: %.c Makefile | $(LIB_A)
	@mkdir -p $(@D)
	$(filter %ccache,$(CC)) $(CLANG) $(flags) $(sanitize) -MMD -MP -MT $@ -c -o $@ $<

$(O)/fuzz_recording: $(reading:%=$(O)/%.fuzz.o)
	$(CLANG) $(sanitize) -o $@ $^ $(libs)

-include $(wildcard $(O)/*.d)

.PHONY: all
