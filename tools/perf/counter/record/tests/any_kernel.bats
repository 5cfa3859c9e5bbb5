#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
#
# perf-counter record and top through the perf_events of the host's own kernel. All samples
# are of a clock, so only shares are checked, and those loosely.

# shellcheck source=tools/perf/counter/report/tests/lib.sh
. "$BATS_TEST_DIRNAME/../../report/tests/lib.sh"

export PERF_COUNTER_BACKEND=perf_events
export GOPROXY=off GOTOOLCHAIN=local GOFLAGS='' GO111MODULE=off GOCACHE=$CACHE/go
PATH=$OUT/tests/unwind:$OUT/tests/record:$PATH
TURNS=200000000

setup()
{
	cd "$SCRATCH"
}

# sample NAME OPTION...: records with callers, and leaves the stacks for samples_with.
sample()
{
	perf-counter record -q -g -e cpu-clock:u -o "$1.data" "${@:2}" 2>said
	[[ $(<said) != *lost* ]] || die "$(<said)"
	stacks "$1"
}

@test "the default event gives each function its share" {
	perf-counter record -q -- busy shares 2000
	near 60 15 "$(share_of perf.data sixty)"
	near 30 15 "$(share_of perf.data thirty)"
}

@test "callers in threads, children, 32-bit code and a signal handler" {
	local sorted='sorted;.*;compare;realigned;growing;crowded;leaf'

	sample shapes sh -ec "callee-64 threaded $TURNS; callee-32 sorted $TURNS
		callee-static signalled $TURNS"
	most "callee-64;[^;]*;[^;]*;thread_main;$sorted" 'callee-64;.*;leaf'
	most "callee-32;_start;.*;main;$sorted" 'callee-32;.*;leaf'
	# One of the two handlers has a stack of its own, which is all that is copied.
	(($(samples_with 'callee-static;_start;.*;main;signalled;raising;.*;handler;leaf')))
	(($(samples_with 'callee-static;\[incomplete\];.*;handler;leaf')))
}

# A level takes 96 bytes.
@test "a stack is whole up to 64 KB, and a deeper one is marked and told of" {
	sample deep --call-graph dwarf,65528 callee-64 deep $TURNS 600
	most '.*;_start;.*;main;deep(;descend){601};leaf' '.*;leaf'
	silent cat said

	sample deeper --call-graph dwarf,100000 callee-64 deep $TURNS 800
	most '.*;\[incomplete\](;descend)+;leaf' '.*;leaf'
	has "$(<said)" 'stacks lack their outer callers: perf_events copies at most 64 KB'
}

@test "frame pointers lead on past the copy" {
	sample small --call-graph dwarf,8 busy shares 500
	most '.*;main;shares;left;thirty' '.*;thirty'
}

@test "Go's callers are found from its system stack, with no pause" {
	CGO_ENABLED=0 go build -o calls "$BATS_TEST_DIRNAME/go/calls.go"
	# shellcheck disable=SC2046 # many words
	sample go ./calls $(printf 'clock %.0s' {1..100})
	most 'calls;runtime.goexit[^;]*;[^;]*;main.work;main.clock;time.Now;(time.runtimeNow;)?time.now;.+' \
		'.*;time.now;.+'
}

@test "attaches to a running process" {
	local recorder

	mkfifo orders
	busy served 500 <orders >ready 3>&- &
	exec 7>orders
	await grep ready ready
	perf-counter record -q -g -e cpu-clock:u -p $! -o p.data 3>&- 7>&- &
	recorder=$!
	await test -e p.data -o ! -e /proc/$recorder
	echo >&7
	exec 7>&-
	wait $recorder
	stacks p
	most 'server;.*;serve;in_library' '.*'
}

@test "perf reads the file" {
	sample both busy shares 500
	(($(samples_with '.*;sixty') > 10))
	wanted=$(samples_with '.*;sixty')
	same "$wanted" "$(stock_rows both.data sym | samples_in sixty)"
}

@test "top" {
	perf-counter top -F 2000 -d 1000 -E 1 -s sym -- busy shares 500 >out
	same sixty "$(awk '/%/ { print $3 }' out)"
}

@test "what perf_events cannot do is refused" {
	refuses '--lossless makes threads wait, which perf_events cannot' \
		perf-counter record --lossless true
	refuses '--pause makes threads wait' perf-counter record -g --pause true
	refuses 'not offered through perf_events' perf-counter record -e cpu-clock:q true
}

# Each sleep is at least as long as was asked for, and the program says how much longer.
@test "--wall has the time of each sleep, and perf reads the same" {
	local took napped

	perf-counter record -q --wall -g -o wall.data waits shares 5 20000 >measured 2>said
	[[ $(<said) != *lost* ]] || die "$(<said)"
	read -ra took <measured
	stacks wall
	napped=$(samples_with 'waits;.*;main;shares;nap;.*')
	((napped >= 290000000 && napped <= (took[1] + 20000) * 1000)) || die "$napped ns"
	same "$napped" "$(stock script -i wall.data -F period,ip,sym |
		awk -v RS= '/ nap\n/ { ns += $1 } END { print ns }')"
}
