# SPDX-License-Identifier: GPL-2.0
#
# The programs that the tests of record --wall need.

O	?= .

all: $(addprefix $(O)/,waits waits-framed waits-plain)

# Without optimisation, and with frame pointers, the tables find each frame by bp.
$(O)/waits: how := -O2 -fomit-frame-pointer
$(O)/waits-framed: how := -O2 -fno-omit-frame-pointer
$(O)/waits-plain: how := -O0
$(O)/waits $(O)/waits-framed $(O)/waits-plain: waits.c Makefile
	@mkdir -p $(@D)
	$(CC) -std=gnu11 -D_GNU_SOURCE -Wall -Wextra -Werror $(how) -fno-optimize-sibling-calls \
		-g -Wl,--build-id -pthread -o $@ $<

.PHONY: all
