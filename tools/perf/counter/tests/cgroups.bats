#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
#
# stat -G and --for-each-cgroup, in a guest with two CPUs, on either back end.

# shellcheck source=tools/perf/counter/tests/cgroups.bash
. "$BATS_TEST_DIRNAME/cgroups.bash"

insn=instructions:u

# millions N...: $counts has so many, and what it takes to move and to exit.
millions()
{
	local i=0 n

	same $# ${#counts[@]}
	for n; do
		between $((n * 1000000)) $((n * 1000000 + (n ? 5000 : 0))) "${counts[i++]}"
	done
}

# column N: that of the CSV in $lines, on one line.
column()
{
	printf '%s\n' "${lines[@]}" | cut -d, -f"$1" | paste -sd' '
}

@test "a parent has its children's counts, and an idle cgroup none" {
	count -e $insn --for-each-cgroup "$t/b,/$t/a,$cg/a/x,$t,$t/idle,$t/b" -- "${job[@]}"
	millions 4 3 2 7 0
	same "$t/b /$t/a $cg/a/x $t $t/idle" "$(column 4)"
	same $((counts[0] + counts[1])) "${counts[3]}"
}

@test "perf agrees on counts, patterns and columns" {
	local options theirs -

	set -f
	# perf would scale by time that perf_events makes up; see group/each_cpu.h.
	for options in "-e $insn,branches:u -G $t/a" "-e {$insn,branches:u},$insn -G $t/a,$t/a,$t/b" \
		       "-e $insn -G $t/a -e branches:u -G $t/b" \
		       "-e $insn,branches:u --for-each-cgroup $t/b,$t/a" \
		       "-e $insn --for-each-cgroup ^$t/[ab]\$,^$t.*x"; do
		# shellcheck disable=SC2086 # several words
		exits 0 perf stat -x, -a --no-scale $options -- "${job[@]}"
		theirs=$(cut -d, -f1-4 <<<"${said%$'\n'}" | sort)
		# shellcheck disable=SC2086
		count -a $options -- "${job[@]}"
		same "$theirs" "$(cut -d, -f1-4 <<<"${said%$'\n'}" | sort)"
	done
}

@test "-G leaves an event with no name to the whole machine" {
	count -e $insn,$insn,$insn -G ",$t/b" -- "${job[@]}"
	same " $t/b " "$(column 4)"
	((counts[0] > 7000000 && counts[2] > 7000000))
	about 4000000 "${counts[1]}"
}

@test "-G with no -e takes the usual events" {
	count -G "$t/b" -- "${job[@]}"
	same 8 "$(grep -c ",$t/b," <<<"$said")"
	says "msec,cpu-clock,$t/b,"
}

@test "table, JSON, -r and -I" {
	exits 0 perf-counter stat -e $insn -G "$t/b" -- "${job[@]}"
	says "'system wide':.. +4,00[0-9],[0-9]{3} +$insn +$t/b"$'\n'
	exits 0 perf-counter stat -j -e $insn -G "$t/b" -- "${job[@]}"
	says "\"event\": \"$insn\", \"cgroup\": \"$t/b\", \"event-runtime\""
	count -r 2 -e $insn -G "$t/b" -- "${job[@]}"
	says "^400[0-9]{4},,$insn,$t/b,0.00%,[0-9]+,100.00,"
	count -I 20 --summary -e $insn -G "$t/b" -- "${job[@]}"
	says $'\n'"summary,400[0-9]{4},,$insn,$t/b,"
	count -I 10 --interval-count 2 -e $insn --for-each-cgroup "$t/a,$t/b"
	same "0 0 0 0 $t/a $t/b $t/a $t/b" "$(column 2) $(column 5)"
}

@test "-A and -C" {
	count -A -e $insn --for-each-cgroup "$t/a,$t/b" -- taskset -c 1 "${job[@]}"
	same "CPU0 CPU1 CPU0 CPU1" "$(column 1)"
	read -ra counts < <(column 2)
	millions 0 3 0 4
	count -C 0 -e $insn -G "$t" -- taskset -c 1 "${job[@]}"
	millions 0
	count -C 1 -e $insn -G "$t" -- taskset -c 1 "${job[@]}"
	millions 7
}

@test "a ratio is of its own cgroup's counts" {
	local how wanted

	for how in "-e cycles:u,$insn --for-each-cgroup $t/a/x,$t/b" \
		   "-e cycles:u,$insn,cycles:u,$insn -G $t/a/x,$t/a/x,$t/b,$t/b"; do
		# shellcheck disable=SC2086 # several words
		count $how -- "${job[@]}"
		wanted=$(column 1 | xargs -n2 | awk '{ printf "%.2f\n", $2 / $1 }')
		same "$wanted" "$(awk -F, '/insn per cycle/ { print $7 }' <<<"$said")"
	done
}

@test "a cgroup that is removed keeps its count" {
	count -e $insn --for-each-cgroup "$t/b,$t/idle" -- "$tenant" -r "$cg/b" 2000000
	millions 4 0
	[[ ! -e $cg/b ]]
	# In the second run it is gone from the start.
	count -r 2 -e $insn -G "$t/idle" -- "$tenant" -r "$cg/idle" 2000000
	millions 2
}

@test "a CPU that comes online is counted, or missed aloud" {
	local late=(bash -c 'echo 1 >/sys/devices/system/cpu/cpu1/online; exec taskset -c 1 "$@"' -)

	unplug
	if is_native; then
		count -e $insn -G "$t" -- "${late[@]}" "${job[@]}"
		millions 7
	else
		rejects 'CPU 1 came online' -e $insn -G "$t" -- "${late[@]}" "${job[@]}"
	fi
}

@test "odd names stay text, and stay apart in a baseline" {
	local all=(-e "$insn" --for-each-cgroup "^$t/idle/")

	mkdir "${odd_names[@]/#/$cg/idle/}"
	count "${all[@]}" --save base.json -- "$tenant" "$cg/idle/c,d" 500000
	says "0,,$insn,$t/idle/a b,.*,\"$t/idle/c,d\",.*,\"$t/idle/e\"\"f\",.*/g.xfe\",.*/g.xff\","
	same 5 "$(jq '.cgroups | length' base.json)"
	perf-counter stat -j -o out.json "${all[@]}" true
	same "$t/idle/e\"f" "$(jq -rs '.[2].cgroup' out.json)"
	count -e $insn -G "$t/idle/c\\,d" -- "$tenant" "$cg/idle/c,d" 500000
	millions 1
}

@test "a baseline is checked in each cgroup" {
	count -e $insn --for-each-cgroup "$t/a,$t/b" --save base.json -- "${job[@]}"
	about 4000000 "$(jq ".cgroups[\"/$t/b\"][\"$insn\"]" base.json)"
	exits 0 perf-counter stat --for-each-cgroup "/$t/b,$t/a/" --baseline base.json -- "${job[@]}"
	# The sum is as before.
	exits 1 perf-counter stat --for-each-cgroup "^$t/[ab]\$" --baseline base.json -- \
		"$tenant" "$cg/a" 500000 "$cg/a/x" 2000000 "$cg/b" 1000000
	says "FAILED: $insn in cgroup '/$t/a' rose by 66.*ok: $insn in cgroup '/$t/b' fell"
	rejects "no cgroup '/$t/idle'" -G "$t/idle" --baseline base.json true
	rejects 'the baseline is of cgroups' --baseline base.json true
}

@test "a thousand cgroups, within the kernel's own limit on descriptors" {
	mkdir "$cg"/idle/{1..1000}
	ulimit -Sn 1024
	ulimit -Hn 4096
	perf-counter stat -x, -o out.csv -e $insn,branches:u,page-faults,cs,cycles:u \
		--for-each-cgroup "^$t/idle/" -- "$tenant" "$cg/idle/7" 500000 "$cg/idle/1000" 1000000
	same 5000 "$(grep -c ',100.00,' out.csv)"
	mapfile -t counts < <(awk -F, "\$3 == \"$insn\" && \$1 { print \$1 }" out.csv)
	millions 1 2
}

@test "what the machine lacks is said once" {
	count -e dTLB-prefetch-misses,$insn --for-each-cgroup "$t/a,$t/b,$t/idle" true
	same 1 "$(grep -c 'cannot count' <<<"$said")"
	same 3 "$(grep -c '<not supported>' <<<"$said")"
}

@test "refusals" {
	rejects "there is no cgroup 'nowhere'; name a directory in /sys/fs/cgroup" -G nowhere true
	rejects "no cgroup lies at '/proc'" -G /proc true
	rejects "no cgroup lies at '$t/cgroup.procs'" -G "$t/cgroup.procs" true
	rejects 'the name is empty' -G '' true
	rejects "no cgroup matches '.nowhere'" --for-each-cgroup ^nowhere true
	rejects 'no basic regular expression' --for-each-cgroup '[' true
	rejects 'choose one' -G "$t" --for-each-cgroup "$t" true
	rejects 'leave out -p' -G "$t" -p 1
	rejects "none is left for '$t/b'" -e cs -G "$t/a,$t/b" true
	rejects 'in one group' -e '{cs,faults}' -G "$t/a,$t/b" true
	rejects 'user_time is not known of a cgroup' -e user_time -G "$t" true
	count -e cs --for-each-cgroup "nowhere,$t" true
	says "no cgroup 'nowhere'.*0,,cs,$t,"
	exits 125 setpriv --reuid 60001 perf-counter stat -e cs -G "$t" true
	says 'a cgroup needs CAP_PERFMON'
}
