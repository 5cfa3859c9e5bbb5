#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
#
# The C tests' harness fails what it should, and cleans up after it.

# shellcheck source=scripts/lib/test.bash
. "$BATS_TEST_DIRNAME/../lib/test.bash"

setup_file()
{
	cat >"$SCRATCH/bad_test.c" <<-'EOF'
	#include <pthread.h>
	#include "test.h"

	static void *fail(void *arg) { CHECK_EQ(1 + 1, 3); return arg; }

	TEST(passes) { set_setting("setting", 2); CHECK_EQ(read_number("setting"), 2); }
	TEST_IF(skipped, 1 > 2) { FAIL("it ran"); }
	TEST(in_a_thread) { pthread_create(&(pthread_t){ 0 }, NULL, fail, NULL); pause(); }
	TEST(in_a_child) { if (fork()) pause(); fail(NULL); }
	TEST(crashes) { set_setting("setting", 3); raise(SIGSEGV); }
	TEST_DEADLINE(hangs, true, 1) { set_setting("setting", 4); fork(); pause(); }
	EOF
	cat >"$SCRATCH/Makefile" <<-EOF
	include $TOP/tools/testing/selftests/perf_counter/test.mk
	CFLAGS = -D_GNU_SOURCE \$(HARNESS_CFLAGS)
	bad_test: \$(HARNESS_SOURCES)
	EOF
	make -s -C "$SCRATCH"
}

# The pipe stays open for as long as any process of a test lives.
results()
{
	(cd "$SCRATCH" && T=$1 timeout 60 ./bad_test) 2>&1 | grep -E '^(1\.\.|(not )?ok)' || true
}

@test "a failure anywhere fails its test, and settings come back" {
	echo 1 >"$SCRATCH/setting"
	same "1..6
ok 1 bad.passes
ok 2 bad.skipped # SKIP needs 1 > 2
not ok 3 bad.in_a_thread
not ok 4 bad.in_a_child
not ok 5 bad.crashes
not ok 6 bad.hangs" "$(results '')"
	same 1 "$(<"$SCRATCH/setting")"
}

@test "T picks tests" {
	same $'1..1\nnot ok 1 bad.in_a_child' "$(results '^bad\..*ld$')"
	same 1..0 "$(results nothing)"
}
