# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# What record --wall must do through either source. For a guest with steady time, as root.

# shellcheck source=tools/perf/counter/record/tests/guest.sh
. "$BATS_TEST_DIRNAME/guest.sh"

# Each round lasts just as long as a period, the worst case. A share's deviation is 0.7 points.
# shellcheck disable=SC2034 # the tests use it
IN_STEP=(./waits shares 5000 100)

setup_file()
{
	share_programs
	cp "$OUT"/tests/record/waits* "$SCRATCH"
	echo 2 >/proc/sys/kernel/perf_event_paranoid
}

teardown()
{
	[[ -z ${background-} ]] || kill "$background"
	rm -f "$SCRATCH"/{wall.data*,said,measured,stacks}
}

# wall OPTION...: records with callers, by way of the array $as, which may change the user.
wall()
{
	# shellcheck disable=SC2154 # the test sets it
	"${as[@]}" ./perf-counter record --wall -g -o wall.data "$@" >measured 2>said ||
		die "$(<said)"
	[[ $(<said) != *lost* ]] || die "$(<said)"
}

# milliseconds PATTERN: the time of the samples whose whole stacks match.
milliseconds()
{
	perf-counter report -i wall.data --folded 2>/dev/null >stacks
	grep -E "^$1 [0-9]+\$" stacks | awk '{ ns += $NF } END { print int(ns / 1e6) }'
}

# time_by KEY NAME [OPTION]...: the milliseconds in that row, with any tid left out of its name.
time_by()
{
	perf-counter report -i wall.data -s "$1" -t , "${@:3}" 2>/dev/null |
		awk -F, -v name="$2" '{ sub(/^[0-9]+:/, "", $NF) } $NF == name { ns += $(NF - 1) }
			END { print int(ns / 1e6) }'
}

# The program's own clock says how its first thread has spent the time.
shares_are_right()
{
	local all took i=0 function

	read -ra took <measured
	all=$(milliseconds 'waits[^;]*;.*')
	near 100 3 $((100000 * all / (took[0] + took[1] + took[2])))
	for function in compute nap await_answer; do
		near $((1000 * took[i++] / (took[0] + took[1] + took[2]))) 30 \
			$((1000 * $(milliseconds ".*;main;shares;$function(;.*)?") / all))
	done
}

is_deadlocked()
{
	(($(cat /proc/"$background"/task/*/stat | grep -c ') S ') == 3))
}

start_deadlock()
{
	"${as[@]}" "./$1" deadlock 3>&- &
	background=$!
	await is_deadlocked
}

# Each of its threads has slept for as long as the command, and the tool's start.
deadlock_is_shown()
{
	local path

	for path in 'forwards;take_both;[^;]*mutex_lock' 'backwards;take_both;[^;]*mutex_lock' \
		'main;deadlock'; do
		near 550 55 "$(milliseconds "waits[^;]*;[^[]*;$path.*")"
	done
}

# Two that compute on the one CPU for a second each wait for it half of the time.
rivals_share_the_cpu()
{
	wall sh -c './waits compute 1000 & ./waits compute 1000; wait'
	near 1000 60 "$(time_by state running -c waits)"
	near 1000 60 "$(time_by state 'waiting for a CPU' -c waits)"
}

# kthreadd stands for the threads of other users, and sleep for those that start later.
all_threads_are_there()
{
	as=("${AS_USER[@]}")
	start_deadlock waits
	wall -a sleep 0.5
	deadlock_is_shown
	has "$(<said)" 'processes that this user may not watch'
	same 0 "$(milliseconds 'kthreadd;.*')"

	as=()
	wall -a sh -c 'sleep 0.1; sleep 0.4'
	deadlock_is_shown
	near 550 55 "$(milliseconds 'kthreadd;[^[]*;kthreadd.*')"
	near 520 25 "$(milliseconds 'sleep;.*')"
}

top_shows_deadlock()
{
	start_deadlock waits
	perf-counter top --wall -g -p "$background" -d 0.2 -n 2 >measured
	same 2 "$(grep -c ' asleep .* take_both .*mutex_lock' measured)"
}
