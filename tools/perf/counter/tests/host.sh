#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# What perf-counter does before it needs the kernel. This runs on the host.

# shellcheck source=tools/perf/counter/tests/common.sh
. "$(dirname "$0")/common.sh"

test_help_and_man_pages_have_each_option()
{
	local command option page

	for command in list stat; do
		page=$(<"$TOP/tools/perf/counter/man/perf-counter-$command.1")
		for option in $(perf-counter $command --help | grep -oE -- '--[a-z][a-z-]+'); do
			[[ $page == *"${option//-/\\-}"* ]] || die "no $option in the man page"
		done
		same "$(perf-counter $command -h)" "$(perf-counter help $command)"
	done
	run 125 perf-counter
	says '^Usage: .* stat .*count events'
	run 125 perf-counter stats
	says "'stats' is not a command"
}

test_bad_options()
{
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
	rejects 'different formats' -j -x, true
	rejects 'separator cannot be' -x '' true
	rejects 'add --baseline' --max-increase 1 true
	rejects 'gives no totals' -I 10 -r 2 true
	for percent in -1 nan 1,5 1.2.3 0x1 1e999 ''; do
		rejects 'is not a percentage' --baseline b --max-increase "$percent" true
	done
}

test_misspelt_event()
{
	rejects "no event is called 'instrucions'; the nearest is 'instructions'" \
		-e cycles,instrucions:u true
	LIBPFM_FORCE_PMU=skl rejects 'needs a second register' -e OFFCORE_RESPONSE_0:ANY_REQUEST true
}

# bad_baseline TEXT PATTERN
bad_baseline()
{
	printf %s "$1" >"$SCRATCH/bad"
	rejects "$2" --baseline "$SCRATCH/bad" true
}

test_bad_baselines()
{
	rejects 'No such file.*make it with --save' --baseline "$SCRATCH/absent" true
	rejects 'Is a directory' --baseline "$SCRATCH" true
	rejects 'too large' --baseline /dev/zero true
	bad_baseline '' 'line 1'
	bad_baseline $'{\n"version": 1,\n<<<<<<< HEAD' 'line 3'
	bad_baseline '[]' 'lacks "version" or "counts"'
	bad_baseline '{"version": 1, "counts": {}}' 'lacks'
	bad_baseline '{"version": 2, "counts": {"cs": 1}}' 'version 2'
	bad_baseline '{"version": 1, "counts": {"cs": 1, "CS": 2}}' 'twice'
	for count in -1 1.5 null '"1,000"' 1e30; do
		bad_baseline "{\"version\": 1, \"counts\": {\"cs\": $count}}" "'cs' is not a whole"
	done
}

test_kernel_without_perf_counter()
{
	local command

	for command in 'stat true' list; do
		# shellcheck disable=SC2086 # two words
		if [[ -d /sys/devices/system/cpu/perf_counters ]]; then
			run 0 perf-counter $command >/dev/null
		else
			run 125 perf-counter $command
			says 'this kernel has no perf_counter.*perf-counter-vm'
		fi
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

test_completion()
{
	# shellcheck source=tools/perf/counter/completion.bash
	. "$TOP/tools/perf/counter/completion.bash"
	completes 'record report' re
	completes --max-increase stat -e cs --max
	completes --flamegraph report --fla
	completes cycles,instructions stat -e cycles,ins
	completes '{branches' record --event '{branche'
	completes tracepoint list tr
}

run_tests
