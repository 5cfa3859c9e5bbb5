# SPDX-License-Identifier: GPL-2.0
#
# run-each is static, and comes in both widths, since the i386 guest has no shell.

O	?= ../../out/tests/scripts
flags	:= -static -O2 -Wall -Wextra -Werror -D_GNU_SOURCE

all: $(O)/64/run-each $(O)/32/run-each $(O)/debug_test $(O)/selinux.policy

include ../../tools/testing/selftests/perf_counter/test.mk

$(O)/%/run-each: run-each.c
	@mkdir -p $(@D)
	$(CC) -m$* $(flags) -o $@ $<

$(O)/debug_test: debug_test.c $(HARNESS_SOURCES) $(HARNESS_HEADERS)
	@mkdir -p $(@D)
	$(CC) $(flags) $(HARNESS_CFLAGS) -o $@ $(filter %.c,$^)

$(O)/selinux.policy: $(HARNESS_DIR)/selinux.cil
	@mkdir -p $(@D)
	secilc --policyvers=33 -o $@ -f /dev/null $<

.PHONY: all
