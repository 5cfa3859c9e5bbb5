# SPDX-License-Identifier: GPL-2.0
#
# run-each is static, and comes in both widths, since the i386 guest has no shell.

O ?= .

all: $(O)/64/run-each $(O)/32/run-each

$(O)/%/run-each: run-each.c
	@mkdir -p $(@D)
	$(CC) -m$* -static -O2 -Wall -Wextra -Werror -D_GNU_SOURCE -o $@ $<

.PHONY: all
