#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
#
# perf and perf-counter around one command, in a guest with one kind of core.

# shellcheck source=tools/perf/counter/tests/common.bash
. "$BATS_TEST_DIRNAME/common.bash"

setup_file()
{
	# On a busy host any rate of samples seems high, and any handler slow.
	echo 100000000 >/proc/sys/kernel/perf_counter_max_irq_rate
	echo 0 >/proc/sys/kernel/perf_cpu_time_max_percent
}

setup()
{
	cd "$SCRATCH" || exit
}

# nest_stat OUTER INNER: the outer one counts the inner tool too, whose work varies a little.
nest_stat()
{
	local turns inner=() outer=() stat=(stat -x ',' -e instructions:u --)

	for turns in 1000000 6000000; do
		exits 0 "$1" "${stat[@]}" "$2" "${stat[@]}" "$work" loop $turns
		says '^([0-9]+,,instructions:u,[0-9]+,100.00,.*){2}$'
		inner+=("${lines[0]%%,*}") outer+=("${lines[1]%%,*}")
	done
	same 10000000 $((inner[1] - inner[0]))
	between 9950000 10050000 $((outer[1] - outer[0]))
}

@test "perf stat around ours" {
	nest_stat perf perf-counter
}

@test "our stat around perf's" {
	nest_stat perf-counter perf
}

# Each side's samples in the loop are its events over its period, and none of the other's.
@test "both record at once" {
	exits 0 perf record -o perf.data -N --no-bpf-event -e branches:u -c 150001 -- \
		perf-counter record -o ours.data -e instructions:u -c 100003 -- "$work" loop 30000000
	between 199 200 "$(perf script -i perf.data -F comm | grep -cw work)"
	between 599 600 "$(perf-counter report -i ours.data -s comm -t , |
			   awk -F, '$NF == "work" { print $3 }')"
}
