#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
#
# libFuzzer on event strings and baselines: FUZZ_RUNS inputs each or, if
# FUZZ_SECONDS is set, for so long. SEED repeats a run. An input that fails is
# left in out/fuzz/, and the target takes that file as its argument.

# shellcheck source=scripts/lib/test.bash
. "$BATS_TEST_DIRNAME/../../../../scripts/lib/test.bash"

# fuzz TARGET INPUT...: each INPUT is a format for printf.
fuzz()
{
	local corpus=$SCRATCH/$1 input number=0 limit=-runs=${FUZZ_RUNS:-4000}

	[[ -z ${FUZZ_SECONDS-} ]] || limit=-max_total_time=$FUZZ_SECONDS
	mkdir -p "$corpus" "$OUT/fuzz"
	for input in "${@:2}"; do
		number=$((number + 1))
		# shellcheck disable=SC2059
		printf "$input" >"$corpus/$number"
	done
	"$OUT/tests/counter/fuzz_$1" -seed="${SEED:-1}" "$limit" -max_len=600 -timeout=60 \
		-artifact_prefix="$OUT/fuzz/$1-" "$corpus" 2>"$corpus.log" ||
		die "SEED=${SEED:-1}: $(tail -n 40 "$corpus.log")"
	grep '^Done ' "$corpus.log"
}

@test "events" {
	# With no back end, a wrong name does not list the host's tracepoints each time.
	export PERF_COUNTER_BACKEND=none
	LIBPFM_FORCE_PMU=ix86arch fuzz events 'instructions:u, {cycles,r00c0:k}:uD' 'sched:sched_*:q' \
		"cpu/event=0x1c0,umask=1,inv,name='a,b'/u,cs" 'ix86arch::LLC_MISSES:c=1:e:u' \
		'cpu_atom/instructions,name=a/u' "{r$(printf '%0230d' 1):ukqDe}:ukqDe"
}

@test "baseline" {
	fuzz baseline '{"version":1,"counts":{"instructions:u":2000123,"a\\n\\"":"7"}}' \
		'\xef\xbb\xbf{"counts":{"cs":2e6,"CS ":0},\r\n"version":1.0,"regions":{"a":{"cs":1}}}' \
		'\xff\xfe{\0"\0a\0"\0:\0001\0}\0'
}
