#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
#
# perf's options and formats, in a guest with two CPUs, each of which is a core.

# shellcheck source=tools/perf/counter/tests/common.bash
. "$BATS_TEST_DIRNAME/common.bash"

# What a script finds in CSV: each number becomes N, and the ratio, which is ours to
# choose, only takes up its two columns.
columns()
{
	sed -E '/^(#|$)/d; s/^ +//; s/(^|,)[0-9.]+(%?)\b/\1N\2/g; s/,[^,]*,[^,]*$/,,/' "$1" | sort
}

# Each row's keys, with the types of their values and with the values that are names.
keys()
{
	sed '/^#/d' "$1" | jq -c 'del(.counters) | with_entries(
		if .key | test("^(cpu|core|die|socket|node|thread|event|unit|aggregate-number)$")
		then . else .value |= type end)' | sort
}

# as_perf FORMAT FILTER ARG...
as_perf()
{
	local wanted got

	perf stat "$1" -o "$SCRATCH/theirs" "${@:3}"
	# perf 6.12 adds the PMU to names that it does not merge, and quotes a metric's value.
	sed -Ei 's/ \[software\]//; s/("metric-value" : )"([0-9.]+)"/\1\2/' "$SCRATCH/theirs"
	perf-counter stat "$1" -o "$SCRATCH/ours" "${@:3}"
	wanted=$("$2" "$SCRATCH/theirs") got=$("$2" "$SCRATCH/ours")
	[[ $wanted == *cpu-clock* ]]
	same "$wanted" "$got"
}

@test "CSV has perf's columns" {
	local split

	for split in -A --per-core --per-die --per-socket; do
		as_perf -x, columns -a $split -e cpu-clock true
	done
	as_perf -x, columns -r 2 -e cpu-clock,duration_time,msr/tsc/ true
	as_perf -x, columns -a --per-core -e cpu-clock -I 100 --interval-count 2 --summary
	as_perf -x, columns -a -e cpu-clock -I 100 --interval-count 1 --summary --no-csv-summary
}

@test "JSON has perf's keys" {
	as_perf -j keys -a -A -e cpu-clock,cs true
	as_perf -j keys -a --per-core -e cpu-clock,cs -I 100 --interval-count 1 --summary
	as_perf --json-output keys -a --per-socket -r 2 -e cpu-clock,duration_time true
}

@test "each core, and their socket" {
	count -a --per-core -e branches:u taskset -c 1 "$work" loop 10000000
	says $'^S0-D0-C0,1,[0-9]{1,6},,branches:u,[^\n]*\nS0-D0-C1,1,10[0-9]{6},,[^\n]*\n$'
	count -a --per-socket -e branches:u taskset -c 1 "$work" loop 10000000
	says $'^S0,2,10[0-9]{6},,branches:u,[^\n]*\n$'
	count -a --per-node -e cs true
	says '^N0,2,[0-9]+,,cs,'
}

@test "each thread" {
	local pid

	coproc WORK { exec "$work" threads 1000000 3>&-; }
	read -r <&"${WORK[0]}"
	pid=$WORK_PID
	count --per-thread -p "$pid" -e instructions:u \
		sh -c "echo; while [ -e /proc/$pid ]; do sleep 0.02; done" >&"${WORK[1]}"
	says "^work-$pid,[0-9]{1,5},,[^"$'\n]*\n(work-[0-9]+,20[0-9]{5},,[^\n]*\n){4}$'
}

@test "the summary is the sum of the intervals" {
	local sum=0 time count

	count -I 20 --summary -e instructions:u "$work" loop 20000000
	while IFS=, read -r time count _ && [[ $time != summary ]]; do
		sum=$((sum + count))
	done <<<"$said"
	same "$sum" "$count"
	about 40000000 "$sum"
}

@test "timeout" {
	count --timeout 50 -e duration_time sleep 1000
	between 50000000 500000000000 "${counts[1]}"
	rejects 'neither saved nor compared' --timeout 50 --save "$SCRATCH/cut" sleep 1000
	exits 7 perf-counter stat --timeout 1000000 -e cs sh -c 'exit 7'
}

@test "the times are those at the foot of the table" {
	local event line=('time elapsed' user sys) i=0

	exits 0 perf-counter stat --no-big-num -e duration_time,user_time,system_time \
		"$work" loop 10000000
	for event in duration_time user_time system_time; do
		says " ([0-9]+)\\.([0-9]{9}) seconds ${line[i++]}"
		says " $((10#${BASH_REMATCH[1]}${BASH_REMATCH[2]})) ns +$event"
	done
}

@test "one mode for all, to a descriptor" {
	silent perf-counter stat -x, --all-user --log-fd 5 -e instructions,instructions:k \
		"$work" loop 1000000 5>"$SCRATCH/log"
	[[ $(<"$SCRATCH/log") =~ ^20[0-9]{5},,instructions,.*[1-9][0-9]*,,instructions:k, ]]
	count --all-kernel -e instructions,instructions:k "$work" loop 1000000
	between $((counts[1] - 1000)) $((counts[1] + 1000)) "${counts[0]}"
}

@test "each -d adds events" {
	count -d -e cs "$work" loop 1
	says ',cs,.*,L1-dcache-loads,.*,LLC-load-misses,'
	[[ $said != *TLB* ]]
	count -dd -e cs "$work" loop 1
	says ',L1-dcache-loads,.*,iTLB-load-misses,'
}
