#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
#
# Style, who calls whom, and the types of the kernel code. User space is built
# with -Werror.

# shellcheck source=scripts/lib/test.bash
. "$BATS_TEST_DIRNAME/../lib/test.bash"

@test "style" {
	"$TOP/scripts/lint"
}

@test "types on x86-64" {
	"$TOP/scripts/lint-kernel" default
}

@test "types on i386" {
	"$TOP/scripts/lint-kernel" i386
}

@test "the core calls only downwards" {
	"$TOP/scripts/lint-calls" "$TOP/kernel/perf_counter" "$OUT/kernel/default/kernel/perf_counter" \
		abi task source sched sample hw,buffer core
}

@test "each layer of the core changes only its own fields" {
	"$TOP/scripts/lint-owners" "$TOP/kernel/perf_counter" \
		opener=abi lifetime=task source=source sched=sched sample=sample hw=hw ring=buffer
}

@test "no circle of calls in the core and the back end together" {
	ln -s "$OUT"/kernel/default/{arch,kernel} "$BATS_TEST_TMPDIR"
	"$TOP/scripts/lint-calls" "$TOP" "$BATS_TEST_TMPDIR"
}

@test "the kernel code has at most 40 hints on inlining" {
	(($(cd "$TOP" && grep -rwE '__always_inline|__flatten|noinline' arch include kernel | wc -l) <= 40))
}

@test "no circle of calls in the library" {
	"$TOP/scripts/lint-calls" "$TOP/tools/lib/perf_counter" "$OUT/obj/lib"
}

@test "no circle of calls in the tool" {
	"$TOP/scripts/lint-calls" "$TOP/tools/perf/counter" "$OUT/obj/tool"
}
