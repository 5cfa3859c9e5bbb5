#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
#
# The unwinder, on the host: at every instruction of a program, and on damaged tables.

# shellcheck source=scripts/lib/test.bash
. "$BATS_TEST_DIRNAME/../../../../../scripts/lib/test.bash"

PROGRAMS=$OUT/tests/unwind

# steps CALLEE [PERCENT_MARKED]: with long strides, less of a chain is left from the one before.
steps()
{
	local stride chains callers marked

	for stride in 1 37; do
		"$PROGRAMS/stepper" $stride "$PROGRAMS/$1" stepped 2 2 >"$SCRATCH/said"
		read -r chains _ _ callers _ _ _ _ marked _ <"$SCRATCH/said"
		((chains * stride > 700))
		# main, two functions of the C library, and _start.
		same 4 "$callers"
		((100 * marked <= ${2:-0} * chains)) || die "$(<"$SCRATCH/said")"
	done
}

@test "every instruction of a 64-bit program" {
	steps callee-64
}

@test "of a 32-bit one" {
	steps callee-32
}

@test "of a static one" {
	steps callee-static
}

@test "of one that has only .debug_frame" {
	steps callee-debug-frame
}

# The stack pointer of "realigned" is beyond following, which marks the chains through it.
@test "of one that has no table, where a chain is right or marked" {
	steps callee-no-table 10
}

# compare_code FILE WRONG_IN_1000: tables that were written by hand have faults too.
compare_code()
{
	local sizes wrong_sizes shapes wrong_shapes

	objdump -dw -j .text "$1" | "$PROGRAMS/compare_code" "$1" 23 >"$SCRATCH/said" 2>"$SCRATCH/log"
	read -r sizes wrong_sizes shapes wrong_shapes <"$SCRATCH/said"
	((sizes > 200000 && !wrong_sizes && shapes > 8000 && 1000 * wrong_shapes <= $2 * shapes)) ||
		die "$(cat "$SCRATCH/said"; head "$SCRATCH/log")"
}

@test "code is read as objdump does, and gives the frames that the C library's table has" {
	compare_code "$(gcc -print-file-name=libc.so.6)" 3
	compare_code "$(gcc -m32 -print-file-name=libc.so.6)" 30
}

@test "damaged code" {
	mkdir -p "$SCRATCH/code" "$OUT/fuzz"
	"$PROGRAMS/fuzz_code" -seed="${SEED:-1}" -runs=$((100 * ${FUZZ_RUNS:-300})) \
		-artifact_prefix="$OUT/fuzz/code-" "$SCRATCH/code" 2>"$SCRATCH/log" ||
		die "SEED=${SEED:-1}: $(tail -n 40 "$SCRATCH/log")"
}

# Address 0 of such a process has the key of an unused slot in the cache of rules.
@test "a process with no known mapping, at address 0 too" {
	same '0 cut' "$("$PROGRAMS/stray" 0)"
	same '401000 cut' "$("$PROGRAMS/stray" 401000)"
}

# FUZZ_RUNS inputs or, if FUZZ_SECONDS is set, for so long. SEED repeats a run.
@test "damaged tables" {
	local limit=-runs=${FUZZ_RUNS:-300}

	[[ -z ${FUZZ_SECONDS-} ]] || limit=-max_total_time=$FUZZ_SECONDS
	mkdir -p "$SCRATCH/corpus" "$OUT/fuzz"
	printf '%0300d' 0 >"$SCRATCH/corpus/first"
	FUZZ_ELF=$PROGRAMS/callee-32 "$PROGRAMS/fuzz_table" -seed="${SEED:-1}" "$limit" -max_len=300 \
		-timeout=60 -artifact_prefix="$OUT/fuzz/table-" "$SCRATCH/corpus" 2>"$SCRATCH/log" ||
		die "SEED=${SEED:-1}: $(tail -n 40 "$SCRATCH/log")"
}
