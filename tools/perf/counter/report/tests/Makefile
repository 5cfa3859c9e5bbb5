# SPDX-License-Identifier: GPL-2.0
#
# The programs that the tests of record, report and top need.

O	?= .
LIB_O	?= $(O)/libperf_counter
CFLAGS	?= -O2 -g
CLANG	?= clang

all: $(addprefix $(O)/,busy busy-fixed fabricate fuzz_go fuzz_names fuzz_recording \
			  shapes shapes-clang shapes-small)

include ../../../../lib/perf_counter/use.mk

top	:= ../..
flags	:= -std=gnu11 -D_GNU_SOURCE -Wall -Wextra -Werror -I$(top) $(LIB_CFLAGS)
libs	:= -ldw -lelf -liberty -ljansson -lz -lzstd -lm

# The tool's own code is linked from an archive, so each program takes what it needs.
folders	:= perf_data report symbols unwind util
sources	:= $(patsubst $(top)/%,%,$(wildcard $(folders:%=$(top)/%/*.c)))
vpath %.c $(top)

# Every function has a frame and is called as written, whatever CFLAGS says.
plain	:= -std=gnu11 -D_GNU_SOURCE -Wall -Wextra -Werror -O0 -g -Wl,--build-id

$(O)/libbusy.so: libbusy.c spin.h Makefile
	@mkdir -p $(@D)
	$(CC) $(plain) -shared -fPIC -o $@ $<

$(O)/busy: position := -pie -fPIE
$(O)/busy-fixed: position := -no-pie -fno-PIE
$(O)/busy $(O)/busy-fixed: busy.c spin.h $(O)/libbusy.so
	$(CC) $(plain) $(position) -pthread -o $@ $< -L$(O) -lbusy -Wl,-rpath,'$$ORIGIN'

# Optimised as programs are shipped. The two compilers describe them differently.
$(O)/shapes: compile := $(CXX) -O2
$(O)/shapes-small: compile := $(CXX) -Os
$(O)/shapes-clang: compile := $(CLANG) -x c++ -O2
$(O)/shapes $(O)/shapes-small $(O)/shapes-clang: shapes.cc shapes_other.cc Makefile
	@mkdir -p $(@D)
	$(compile) -Wall -Wextra -Werror -g -fno-exceptions -Wl,--build-id -o $@ $(filter %.cc,$^)

$(O)/%.o: %.c Makefile | $(LIB_A)
	@mkdir -p $(@D)
	$(CC) $(flags) $(CFLAGS) -MMD -MP -MT $@ -c -o $@ $<

$(O)/tool.a: $(sources:%.c=$(O)/%.o)
$(O)/tool.fuzz.a: $(sources:%.c=$(O)/%.fuzz.o)
$(O)/tool.a $(O)/tool.fuzz.a:
	$(RM) $@
	$(AR) qcs $@ $^

$(O)/fabricate: $(O)/fabricate.o $(O)/tool.a $(LIB_A)
	$(CC) $(CFLAGS) -o $@ $^ $(libs)

sanitize := -O1 -g -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all

$(O)/%.fuzz.o: %.c Makefile | $(LIB_A)
	@mkdir -p $(@D)
	$(filter %ccache,$(CC)) $(CLANG) $(flags) $(sanitize) -MMD -MP -MT $@ -c -o $@ $<

$(O)/fuzz_go $(O)/fuzz_names $(O)/fuzz_recording: %: %.fuzz.o $(O)/tool.fuzz.a $(LIB_A)
	$(CLANG) $(sanitize) -o $@ $^ $(libs)

-include $(wildcard $(O)/*.d $(O)/*/*.d)

.PHONY: all
