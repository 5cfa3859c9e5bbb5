# SPDX-License-Identifier: GPL-2.0
# The programs that test the emulator and the runner.

O ?= build

include ../../tools/testing/selftests/perf_counter/test.mk
harness := $(HARNESS_SOURCES) $(HARNESS_HEADERS)

flags := -O1 -g -std=gnu11 -Wall -Wextra -Werror -fno-pie -static
hosted := -D_GNU_SOURCE -D_FILE_OFFSET_BITS=64 $(HARNESS_CFLAGS)
freestanding := -m32 -ffreestanding -nostdlib -mgeneral-regs-only -fno-stack-protector \
		-Wl,-n,-Ttext=0x100000,--build-id=none,--no-warn-rwx-segments

programs := $(addprefix $(O)/,bare referee referee32 power vector flags misses file_steps \
			      file_steps32 file_sharing timing lines)

all: $(programs)

# The multiboot header, in start.S, must come first.
$(O)/bare: bare/start.S $(wildcard bare/*) ../qemu/sim/guest.h $(wildcard ../qemu/timing/co*.h)
$(O)/bare: flags += $(freestanding)

$(O)/referee $(O)/referee32: referee.c routines.S events.h $(harness)
$(O)/power: power.c $(harness)
$(O)/lines: lines.c ../qemu/lines/guest.h $(harness)
$(O)/referee $(O)/referee32 $(O)/power $(O)/lines: flags += $(hosted)
$(O)/referee32: flags += -m32

$(O)/file_steps $(O)/file_steps32: file_steps.c
$(O)/file_sharing: file_sharing.c
$(O)/file_steps $(O)/file_steps32 $(O)/file_sharing: flags += -D_GNU_SOURCE -D_FILE_OFFSET_BITS=64
$(O)/file_steps32: flags += -m32

# The model's tables leave out the fields that are zero.
$(O)/timing: timing.c $(wildcard ../qemu/timing/*.[ch]) $(harness)
$(O)/timing: flags += $(hosted) -Wno-missing-field-initializers

$(O)/vector: vector.c
$(O)/flags: flags.c
$(O)/misses: misses.c

$(programs):
	@mkdir -p $(@D)
	$(CC) $(flags) -o $@ $(filter %.c %.S,$^)

.PHONY: all
