#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
#
# record -G, top -G and report -s cgroup, in a guest with two CPUs, on either back end.

# shellcheck source=tools/perf/counter/tests/cgroups.bash
. "$BATS_TEST_DIRNAME/cgroups.bash"

# A sample for each 100,000 instructions
each=(-e instructions:u -c 100000)

# perf_events would throttle, by how slow the host is.
setup_file()
{
	echo 100000 >/proc/sys/kernel/perf_event_max_sample_rate
	echo 0 >/proc/sys/kernel/perf_cpu_time_max_percent
}

# The work has CPU 1 to itself, so that nothing else takes its samples.
record()
{
	exits 0 taskset -c 0 perf-counter record -q "$@"
}

# shares ARG...: "SAMPLES PATH" for each cgroup of this test, by path, on one line.
shares()
{
	perf-counter report -s cgroup -t ' ' "$@" | awk -v t="/$t" '
		index($4, t "/") == 1 { print substr($4, length(t) + 2), $3 }' | sort | paste -sd' '
}

# has SHARES NAME SAMPLES...: a period that is under way gives one more or less.
has()
{
	local got

	said=$1
	read -ra got <<<"$1"
	same $(($# - 1)) ${#got[@]}
	for ((i = 0; i < ${#got[@]}; i += 2)); do
		same "${*:i+2:1}" "${got[i]}"
		between $((${*:i+3:1} - 1)) $((${*:i+3:1} + 1)) "${got[i + 1]}"
	done
}

perfs_shares()
{
	perf report -i perf.data --stdio --no-children -g none -F sample,cgroup | awk -v t="/$t" '
		index($2, t "/") == 1 { print substr($2, length(t) + 2), $1 }' | sort | paste -sd' '
}

perf_agrees()
{
	local theirs

	theirs=$(perfs_shares)
	same "$theirs" "$(shares)"
}

@test "record -a has cgroups, which perf reads too, with callers or without" {
	local how

	for how in -a -ag '-a --call-graph=fp'; do
		# shellcheck disable=SC2086 # several words
		record $how "${each[@]}" -- taskset -c 1 "${job[@]}"
		has "$(shares -C 1 -c tenant)" a 10 a/x 20 b 40
		perf_agrees
	done
}

@test "perf's recording is read" {
	exits 0 perf record -q -a --all-cgroups --code-page-size -g "${each[@]}" -- \
		taskset -c 1 "$tenant" -r "$cg/new" 1000000 "$cg/b" 500000
	[[ $(shares) == 'b '*' new '* ]]
	perf_agrees
}

@test "cgroups that come and go have their paths" {
	record -a "${each[@]}" -- taskset -c 1 "$tenant" -r "$cg/new" 1000000 "$cg/new/er" 500000
	has "$(shares -c tenant)" new 20 new/er 10
	perf_agrees
}

@test "one that was made on a CPU outside -C has its path" {
	# shellcheck disable=SC2016 # for that shell
	record -C 1 "${each[@]}" -- taskset -c 0 \
		bash -c 'mkdir "$1"; exec taskset -c 1 "$0" "$1" 1000000' "$tenant" "$cg/new"
	has "$(shares -c tenant)" new 20
}

@test "-G samples only its cgroup, and names a program that has moved in" {
	record "${each[@]}" -G "$t/a" -- taskset -c 1 "${job[@]}"
	has "$(shares)" a 10 a/x 20
	said=$(perf-counter report -s command,symbol -t,)
	says $'\n''instructions:u,(100.00|9[0-9.]+),[0-9]+,tenant,spin'
	record -e instructions:u,branches:u -c 100000 -G "$t/a/x,$t/b" -- taskset -c 1 "${job[@]}"
	has "$(shares -e instructions)" a/x 20
	has "$(shares -e branches)" b 20
}

@test "a command has cgroups on request" {
	record "${each[@]}" -- "${job[@]}"
	refuses 'the samples have none; record with --all-cgroups' perf-counter report -s cgroup
	record --all-cgroups "${each[@]}" -- taskset -c 1 "${job[@]}"
	has "$(shares)" a 10 a/x 20 b 40
}

@test "a wall clock has cgroups, unless perf_events samples it" {
	# shellcheck disable=SC2016 # for that shell
	local nap=(bash -c 'echo 0 >"$0/cgroup.procs"; exec sleep 0.1' "$cg/b")

	if is_native; then
		record --wall --all-cgroups -g -- "${nap[@]}"
		said=$(perf-counter report -s cgroup,state -t,)
		says ",/$t/b,asleep"
		[[ $(perfs_shares) == 'b '* ]]
	else
		refuses 'leave out --wall' perf-counter record --wall --all-cgroups -- "${nap[@]}"
	fi
}

@test "odd names stay text" {
	local name work=()

	for name in "${odd_names[@]}"; do
		work+=("$cg/$name" 200000)
	done
	record -a "${each[@]}" -- taskset -c 1 "$tenant" -r "${work[@]}"
	said=$(perf-counter report -s cgroup -t,)
	says ",/$t/a b"$'\n' && says ",\"/$t/c,d\"" && says ",\"/$t/e\"\"f\"" && says '/g\\xfe"'
	same 5 "$(perf-counter report -s cgroup -j |
		  jq "[.events[0].rows[].cgroup | select(startswith(\"/$t/\"))] | length")"
}

@test "top" {
	said=$(perf-counter top --stdio -d 1000 "${each[@]}" -G "$t/a" -s cgroup,symbol -- \
	       taskset -c 1 "${job[@]}")
	says " (19|2[01]) +/$t/a/x +spin.* (9|1[01]) +/$t/a +spin"
	[[ $said != *"/$t/b"* ]]
}

@test "refusals" {
	refuses "no cgroup 'nowhere'" perf-counter record -G nowhere true
	refuses 'leave out -p' perf-counter record -G "$t" -p 1
	refuses 'cannot go with -G' perf-counter record --wall -G "$t" true
	refuses "none is left for '$t/b'" perf-counter top -G "$t/a,$t/b" true
}
