#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
#
# perf-counter stat and list, in a guest with intel-v4 and two CPUs.

# shellcheck source=tools/perf/counter/tests/common.bash
. "$BATS_TEST_DIRNAME/common.bash"

@test "default table" {
	exits 0 perf-counter stat -- "$work" loop 1000000
	says "Performance counter stats for '$work loop 1000000':"
	says '[0-9]\.[0-9]{2} msec task-clock +# +[0-9.]+  CPUs utilized'
	says '[0-9],[0-9]{3},[0-9]{3} +cycles +# +[0-9.]+  GHz +\(stand-in\)'
	says $'instructions +# +0\\.[0-9]{2}  insn per cycle\n'
	says 'branch-misses +# +3\.1[23]% of all branches'
	says 'seconds time elapsed.*seconds user.*seconds sys'
}

@test "exit status" {
	exits 7 perf-counter stat -e cs sh -c 'exit 7'
	exits 139 perf-counter stat -e cs sh -c 'kill -SEGV $$'
	says 'sh: Segmentation fault.* cs'
	exits 127 perf-counter stat -e cs no-such-command
	says "cannot run 'no-such-command': No such file"
	exits 126 perf-counter stat -e cs /dev/null
}

# shellcheck disable=SC2016 # these are for the command
@test "command is left as it was" {
	local probe='ulimit -n; echo /proc/self/fd/* "$@"; exec grep ^Sig[BI] /proc/self/status'

	ulimit -Sn 200
	wanted=$(sh -c "$probe" - '$(a) b' -e)
	same "$wanted" "$(perf-counter stat -e cs -o /dev/null sh -c "$probe" - '$(a) b' -e)"
}

@test "children" {
	local twice="$work loop 5000000; $work loop 5000000; :"

	count -e instructions:u sh -c "$twice"
	between 20000000 21000000 "${counts[0]}"
	count -i -e instructions:u sh -c "$twice"
	between 1 1000000 "${counts[0]}"
}

@test "prctl region" {
	count -D -1 -e instructions:u "$work" region 1000000
	between 2000000 2000100 "${counts[0]}"
	# The thread may switch the administrator's counters, though it is another user's.
	exec 4<"$work"
	count -D -1 -e instructions:u setpriv --reuid 60001 /proc/self/fd/4 region 1000000
	between 2000000 2000100 "${counts[0]}"
	count -D -1 -e instructions:u "$work" loop 1000
	same '<not counted>' "${counts[0]}"
}

@test "delay" {
	count -D 1000000 -e instructions:u "$work" loop 1000
	same '<not counted>' "${counts[0]}"
	count -D 1 -e instructions:u sh -c "sleep 0.1; exec $work loop 5000000"
	between 1 11000000 "${counts[0]}"
}

@test "group and turns" {
	local four='{branches,branches,branches,branches}:u'

	count -e "$four,$four" "$work" loop 50000000
	same "${counts[0]} ${counts[4]}" "${counts[3]} ${counts[7]}"
	says '^([0-9]+,,branches:u,[0-9]+,[0-9]{1,2}\.[0-9]{2},,.){8}$'
	# Each had a part of the loop. Scaled, the two are more than all of it.
	between 55000000 10000000000 $((counts[0] + counts[4]))
	count --no-scale -e "$four,$four" "$work" loop 50000000
	about 50000000 $((counts[0] + counts[4]))
}

@test "error state" {
	count -e '{branches,branches,branches,branches}:uD,branch-misses:uD' "$work" loop 1000000
	about 1000000 "${counts[0]}"
	same '<not counted>' "${counts[4]}"
	says 'branch-misses:uD: .* is in the error state'
}

@test "all cpus" {
	count -a -e branches:u taskset -c 1 "$work" loop 10000000
	between 10000000 11000000 "${counts[0]}"
	count -A -C 1,0-1 -e branches:u taskset -c 1 "$work" loop 10000000
	says $'^CPU0,[0-9]{1,6},,branches:u,[^\n]*\nCPU1,10[0-9]{6},,branches:u,[^\n]*\n$'
}

# attach OPTION: count a waiting process, or its first thread, while its threads run.
attach()
{
	coproc WORK { exec "$work" threads 1000000 3>&-; }
	read -r <&"${WORK[0]}"
	pid=$WORK_PID
	count "$1" "$WORK_PID" -e instructions:u \
		sh -c "echo; while [ -e /proc/$WORK_PID ]; do sleep 0.02; done" >&"${WORK[1]}"
	wait "$pid"
}

@test "process and thread" {
	attach -p
	about 8000000 "${counts[0]}"
	attach -t
	about 0 "${counts[0]}"
}

# In the background, up to the first interval. Sets $stat, and opens descriptor 7.
start_intervals()
{
	exec 7< <(exec perf-counter stat -x, -I 20 -e instructions:u "$@" 2>&1 3>&-)
	stat=$!
	read -r said <&7
	says '^[0-9]+\.[0-9]{9},[0-9]+,,instructions:u,'
}

@test "intervals add up until the process ends" {
	local sum=0 count

	coproc WORK { exec "$work" threads 5000000 3>&-; }
	read -r <&"${WORK[0]}"
	start_intervals -p "$WORK_PID"
	echo >&"${WORK[1]}"
	while IFS=, read -r _ count _; do
		sum=$((sum + count))
	done <&7
	about 40000000 $sum
}

@test "signals" {
	start_intervals -a
	kill -INT "$stat"
	cat <&7 >/dev/null
	exits 0 wait "$stat"

	start_intervals sleep 1000
	kill -TERM "$stat"
	cat <&7 >/dev/null
	exits 143 wait "$stat"
}

@test "tracepoints" {
	count -e 'Sched:Sched_Process_Fork,sched:sched_process_exi?' \
		sh -c "$work loop 1; $work loop 1; :"
	says '^2,,sched:sched_process_fork,.*,,sched:sched_process_exit,'
	rejects "nearest is 'sched:sched_switch'" -e sched:shed_switch true
}

@test "model specific names" {
	count -e 'inst_retired.any_p:u, BR_INST_RETIRED:CONDITIONAL:u, instructions:u' \
		"$work" loop 1000000
	same "${counts[2]}" "${counts[0]}"
	about 1000000 "${counts[1]}"
	rejects "nearest is 'inst_retired.any_p'" -e inst_retired.any_q true
	rejects "nearest is 'INST_RETIRED:ANY_P'" -e INST_RETIRED:ANY_Q true

	# libpfm4's code for this one names a fixed counter, and is no event select.
	count -e UNHALTED_REFERENCE_CYCLES:u "$work" loop 1000000
	between 1000000 10000000 "${counts[0]}"
}

@test "spread" {
	# Runs of 2 and 6 million: the mean is 4, and its standard error 2.
	echo 1000000 >"$SCRATCH/turns"
	count -r 2 -D -1 -e instructions:u sh -c \
		"read n <$SCRATCH/turns; echo 3000000 >$SCRATCH/turns; exec $work region \$n"
	says '^40000[0-9]{2},,instructions:u,50.00%,'
}

@test "hostile text" {
	local name=$'=<a&"b",\\\n\e[2J' event

	event="cpu/event=0xc0,name='$name'/u"
	exits 0 perf-counter stat -x, -e "$event" "$work" loop 1
	[[ $said == *$',,"\'=<a&""b"",\\\n\\x1b[2J",'* ]]
	exits 0 perf-counter stat -j -e "$event" "$work" loop 1
	[[ $said == *'"event": "=<a&\"b\",\\\n\u001B[2J", '* ]]
	exits 0 perf-counter stat -e "$event" "$work" loop 1 "$name"
	[[ $said != *$'\e'* && $said == *'\x0a\x1b[2J'*'\x0a\x1b[2J'* ]]
}

@test "json" {
	perf-counter stat -j -a -A -r 2 -e cpu-clock,cycles -o "$SCRATCH/json" "$work" loop 1
	perf-counter list -j hw >>"$SCRATCH/json"
	jq -es '(.[:4] | map(.cpu + .unit + .event) == ["0mseccpu-clock", "1mseccpu-clock",
			"0cycles", "1cycles"]) and
		(.[3] | .modelled and .variance >= 0 and ."pcnt-running" == 100 and
			(."counter-value" | tonumber) > 0 and ."metric-unit" == "GHz") and
		(.[4] | map(select(.modelled | not).name) == ["instructions", "branches"])' \
		"$SCRATCH/json" >/dev/null
}

@test "output file" {
	local file=$SCRATCH/counts

	silent perf-counter stat -x '\t' -e cs -o "$file" "$work" loop 1
	silent perf-counter stat -x : -e cs:u -o "$file" --append "$work" loop 1
	rejects 'nearest' -e sc -o "$file" "$work" loop 1
	said=$(<"$file")
	says $'^[0-9]+\t\tcs\t.*\n[0-9]+::"cs:u":'
	rejects 'both name' -o "$SCRATCH/same" --save "$SCRATCH/same" "$work" loop 1
	rejects 'cannot write.* /dev/full' -e cs -o /dev/full "$work" loop 1
}

@test "list" {
	said=$(perf-counter list hw sw)
	says 'cycles OR cpu-cycles +\[Hardware event, stand-in\]'
	says ' instructions +\[Hardware event\]'
	says 'task-clock +\[Software event\]'
	same sched:sched_switch "$(perf-counter list tracepoint 'SCHED:*_switch' --raw-dump)"
}

# libpfm4 takes the guest for a Skylake, whose table it has beside the architectural one.
@test "list of model specific names" {
	said=$'\n'$(perf-counter list model --raw-dump)$'\n'
	says $'\nBR_INST_RETIRED:CONDITIONAL\n'
	says $'\nINSTRUCTION_RETIRED\n'
	says $'\nix86arch::INSTRUCTION_RETIRED\n'
	says $'\nOFFCORE_RESPONSE_0:'
}

@test "ordinary user" {
	local as_user=(setpriv --reuid 60001 --regid 60001 --clear-groups /proc/self/fd/5)

	# Through descriptors, since that user may not be able to reach the checkout.
	exec 5<"$OUT/bin/perf-counter" 4<"$work"
	exits 0 "${as_user[@]}" stat -x, -e instructions,faults /proc/self/fd/4 loop 1000000
	says $'^perf-counter: measuring user mode only;[^\n]*\n20[0-9]{5},,instructions:u,'
	same 3 ${#lines[@]}
	exits 125 "${as_user[@]}" stat -a -e cs /proc/self/fd/4 loop 1
	says 'whole CPU.* needs CAP_PERFMON; run as root'
}

@test "refusals" {
	rejects 'would not fit.*split it' -e '{branches,branches,branches,branches,branches}' true
	rejects 'has no CPU 2' -C 0-2 true
}
