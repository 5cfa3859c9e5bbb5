#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
#
# What perf-counter does on any kernel. This runs on the host.

# shellcheck source=tools/perf/counter/tests/common.bash
. "$BATS_TEST_DIRNAME/common.bash"

pmu_dir=/sys/devices/system/cpu/perf_counters

@test "help and man pages have each option" {
	local command option page

	for command in list stat; do
		page=$(<"$TOP/tools/perf/counter/man/perf-counter-$command.1")
		for option in $(perf-counter $command --help | grep -oE -- '--[a-z][a-z-]+'); do
			[[ $page == *"${option//-/\\-}"* ]] || die "no $option in the man page"
		done
		wanted=$(perf-counter $command -h)
		same "$wanted" "$(perf-counter help $command)"
	done
	exits 125 perf-counter
	says '^Usage: .* stat .*count events'
	exits 125 perf-counter stats
	says "'stats' is not a command"
}

@test "bad options" {
	rejects "'--colour' is not an option of stat" --colour true
	rejects '-e needs a value' -e
	rejects 'nothing to measure' -e cs
	rejects "-r: '1x' is not a whole number" -r 1x true
	rejects "-I: '0' is not" -I 0 true
	rejects "-C: '0' is not a whole number from 1" -C 1-0 true
	rejects "-p: '' is not" -p '' true
	rejects 'there is no process 2147483647' -p 2147483647
	rejects 'there is no thread 2147483647' -t 2147483647
	rejects 'choose one kind' -a -p 1
	rejects 'add -a or -C' -A true
	rejects '--per-socket adds up CPUs; add -a or -C' --per-socket true
	rejects 'add -p, -t or -a' --per-thread true
	rejects 'needs intervals' --interval-count 1 true
	rejects 'leave nothing to count' --all-user --all-kernel true
	rejects 'descriptor 99 is not open for writing' --log-fd 99 true
	rejects 'descriptor 99 is not open for reading' --control fd:99 true
	rejects "takes fifo:.*not 'pipe'" --control pipe true
	rejects 'is not a FIFO' --control "fifo:$BATS_TEST_FILENAME" true
	rejects '--append takes no value' --append=1 true
	rejects 'in full, such as --repeat' --rep 2 true
	rejects 'different formats' -j -x, true
	rejects 'separator cannot be' -x '' true
	rejects 'add --baseline' --max-increase 1 true
	rejects 'gives no totals' -I 10 -r 2 true
	for percent in -1 nan 1,5 1.2.3 0x1 1e999 ''; do
		rejects 'is not a percentage' --baseline b --max-increase "$percent" true
	done
}

@test "each option of perf's is taken, or refused as perf's" {
	local command option options

	for command in list stat; do
		options=$({ perf $command -h 2>&1 || :; } |
			sed -En 's/^ +((-.), )?(--[a-z-]+).*/\2 \3/p')
		[[ $options == *--details* || $options == *--cputype* ]]
		for option in $options; do
			said=$(perf-counter $command "$option" --help --help 2>&1) || :
			[[ $said != *'is not an option'* ]] || die "$said"
		done
	done
	rejects "stat lacks perf's -M" -aM frontend true
	rejects "stat lacks perf's --td-level" --td-level=2 true
}

@test "misspelt event" {
	rejects "no event is called 'instrucions'; the nearest is 'instructions'" \
		-e cycles,instrucions:u true
}

# bad_baseline TEXT PATTERN
bad_baseline()
{
	printf %s "$1" >"$SCRATCH/bad"
	rejects "$2" --baseline "$SCRATCH/bad" true
}

@test "bad baselines" {
	rejects 'No such file.*make it with --save' --baseline "$SCRATCH/absent" true
	rejects 'Is a directory' --baseline "$SCRATCH" true
	rejects 'too large' --baseline /dev/zero true
	bad_baseline '' 'line 1'
	bad_baseline $'{\n"version": 1,\n<<<<<<< HEAD' 'line 3'
	bad_baseline '[]' 'lacks "version" or "counts"'
	bad_baseline '{"version": 1, "counts": {}}' 'lacks'
	bad_baseline '{"version": 1, "benchmarks": {}}' 'perf-counter gate'
	bad_baseline '{"version": 1, "counts": {"cs": 1}, "regions": {"a": 1}}' "'a' has no counts"
	bad_baseline '{"version": 2, "counts": {"cs": 1}}' 'version 2'
	bad_baseline '{"version": 1, "counts": {"cs": 1, "CS": 2}}' 'twice'
	for count in -1 1.5 null '"1,000"' 1e30; do
		bad_baseline "{\"version\": 1, \"counts\": {\"cs\": $count}}" "'cs' is not a whole"
	done
}

# A container may forbid perf_events, which must then be named.
@test "counts on whichever kernel the host has" {
	if ! perf stat -e page-faults:u true 2>/dev/null && [[ ! -d $pmu_dir ]]; then
		rejects 'forbids perf_events.*perf-counter-vm' -e page-faults:u true
		return
	fi
	count -e page-faults:u "$OUT/tests/counter/marked" regions 3
	between 300 305 "${counts[8]}"
	[[ ${lines[8]} == *,sized,1 ]]
	same page-faults "$(perf-counter list --raw-dump page-faults)"
}

@test "pseudo-codes of libpfm4 do not become another event" {
	local name

	for name in icl::TOPDOWN:BACKEND_BOUND_SLOTS icl::TOPDOWN:SLOTS glm::CPU_CLK_UNHALTED:REF; do
		LIBPFM_FORCE_PMU=${name%%:*} rejects 'only a pseudo-code' -e "$name" true
	done
}

# completes WANTED WORD...
completes()
{
	local COMP_WORDS=(perf-counter "${@:2}") COMP_CWORD=$(($# - 1)) COMPREPLY=()
	local COMP_LINE="perf-counter ${*:2}"
	local COMP_POINT=${#COMP_LINE}

	_perf_counter
	same "$1" "${COMPREPLY[*]}"
}

@test "completion" {
	# shellcheck source=tools/perf/counter/completion.bash
	. "$TOP/tools/perf/counter/completion.bash"
	completes 'record report' re
	completes --max-increase stat -e cs --max
	completes --flamegraph report --fla
	completes cycles,instructions stat -e cycles,ins
	completes '{branches' record --event '{branche'
	completes tracepoint list tr
}
