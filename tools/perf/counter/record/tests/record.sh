#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# perf-counter record and top. Runs in a guest with two CPUs, as root. The numbers
# of samples are instructions over the period, with a few more for starting up.

# shellcheck source=tools/perf/counter/report/tests/lib.sh
. "$(dirname "$0")/../../report/tests/lib.sh"

EVERY_100K=(-e instructions:u -c 100000)

# await COMMAND...: until it succeeds. The guest's timeout is the limit.
await()
{
	until "$@" >/dev/null 2>&1; do
		sleep 0.1
	done
}

has_samples()
{
	(($(rows "$1" comm | all_samples)))
}

# is_in_state PID STATES
is_in_state()
{
	[[ $(<"/proc/$1/stat") == *") "[$2]" "* ]]
}

# lost FILE
lost()
{
	perf-counter report -i "$1" 2>/dev/null | sed -n '1s/.*; \([0-9]*\) lost/\1/p'
}

set_up()
{
	cd "$SCRATCH"
	chmod 777 .
	# On a busy host the tick comes late, and any rate seems high.
	echo 100000000 >/proc/sys/kernel/perf_counter_max_irq_rate
}

test_follows_threads_and_children()
{
	perf-counter record "${EVERY_100K[@]}" -- busy family 40 2>err
	rows perf.data comm,dso,sym >out
	near 200 1 "$(samples_in busy,libbusy.so,in_library <out)"
	near 100 1 "$(samples_in first,busy,in_thread <out)"
	near 100 1 "$(samples_in second,busy,in_thread <out)"
	has "$(<err)" "wrote $(all_samples <out) samples to perf.data"
	same 600 "$(stat -c %a perf.data)"
}

test_no_inherit()
{
	perf-counter record -qi "${EVERY_100K[@]}" -- busy family 40
	near 0 5 "$(rows perf.data comm | all_samples)"
}

test_a_group_of_events()
{
	perf-counter record -q -e '{instructions,branches}:u' -e page-faults -c 100000 --nmi \
		-- busy shares 20
	near 120 1 "$(rows perf.data sym -e instructions | samples_in sixty)"
	near 60 1 "$(rows perf.data sym -e branches | samples_in sixty)"
}

test_a_tracepoint()
{
	perf-counter record -q -e sched:sched_process_fork -- busy family 1
	same 3,busy "$(rows perf.data comm)"
}

test_attaches_to_a_running_process()
{
	local server recorder

	mkfifo orders
	busy served 10 <orders >ready &
	server=$!
	exec 3>orders
	await grep ready ready
	perf-counter record -q "${EVERY_100K[@]}" -p $server -o p.data 3>&- &
	recorder=$!
	await test -e p.data
	echo >&3
	exec 3>&-
	wait $recorder
	near 100 1 "$(rows p.data comm,sym | samples_in server,in_library)"
}

test_all_cpus_and_one()
{
	perf-counter record -q "${EVERY_100K[@]}" -a -- busy shares 20
	near 120 2 "$(rows perf.data comm,sym | samples_in busy,sixty)"

	perf-counter record -q "${EVERY_100K[@]}" -C 1 -- \
		sh -c 'taskset -c 0 busy shares 20 zero; taskset -c 1 busy shares 20 one'
	rows perf.data comm,sym >out
	near 120 1 "$(samples_in one,sixty <out)"
	same 0 "$(samples_in zero,sixty <out)"
}

test_lost_samples_are_counted()
{
	perf-counter record -q "${EVERY_100K[@]}" -m 1 -- busy unread 50 2>err
	has "$(<err)" "lost $(lost perf.data) samples"
	near 420 15 "$(lost perf.data)"
	near 502 3 $(($(rows perf.data comm 2>err | all_samples) + $(lost perf.data)))
}

test_lossless_makes_the_program_wait()
{
	local recorder

	perf-counter record -q "${EVERY_100K[@]}" -m 1 --lossless -- \
		sh -c 'echo $$ >pid; exec busy unread 50' &
	recorder=$!
	await is_in_state $recorder T
	await is_in_state "$(<pid)" SD
	kill -CONT $recorder
	wait $recorder
	same 0 "$(lost perf.data)"
	near 300 1 "$(rows perf.data sym | samples_in sixty)"
}

# The ring fills before exec returns, while record still waits to hear of that.
test_lossless_can_start_a_command()
{
	perf-counter record -q -g -e instructions -c 1000 -m 1 --lossless -- true 2>err
	has_samples perf.data 2>err
}

test_interrupt_leaves_a_valid_file()
{
	local recorder status=0

	env --default-signal=INT perf-counter record "${EVERY_100K[@]}" -o i.data -- \
		busy forever 1 2>err &
	recorder=$!
	await has_samples i.data
	kill -INT $recorder
	wait $recorder || status=$?
	same 130 $status
	rows i.data comm >out
	has "$(<err)" "wrote $(all_samples <out) samples"
}

test_so_does_a_kill()
{
	local recorder

	perf-counter record -a -e cpu-clock:u -o k.data &
	recorder=$!
	await has_samples k.data
	kill -KILL $recorder
	wait $recorder 2>/dev/null || true
	same 0 "$(status_of perf-counter report -i k.data)"
}

test_so_does_a_full_disk()
{
	mkdir small
	mount -t tmpfs -o size=16k none small
	trap 'umount small' EXIT
	same 125 "$(status_of perf-counter record "${EVERY_100K[@]}" --lossless -m 1 \
		-o small/f.data -- sh -c 'busy shares 60 && echo finished')"
	same finished "$(<out)"
	rows small/f.data comm >out
	has "$(<err)" "No space left on device; it is valid, with the first $(all_samples <out) "
	near 250 40 "$(all_samples <out)"

	refuses 'No space left' perf-counter record -e cycles:u -o small/f.data -- true
	same small/f.data "$(echo small/*)"
}

test_keeps_the_earlier_file()
{
	mkdir keep
	echo earlier >keep/data
	same 3 "$(status_of perf-counter record -e cycles:u -o keep/data -- sh -c 'exit 3')"
	same earlier "$(<keep/data.old)"

	same 127 "$(status_of perf-counter record -e cycles:u -o keep/data -- ./missing)"
	same earlier "$(<keep/data.old)"
	same 'keep/data keep/data.old' "$(echo keep/*)"
}

test_an_ordinary_user_gets_user_mode()
{
	# The checkout may be closed to others.
	cp "$OUT/bin/perf-counter" "$BUSY" "$PROGRAMS/libbusy.so" .
	prlimit --memlock=65536 setpriv --reuid 1000 --regid 1000 --clear-groups \
		./perf-counter record -e instructions -c 100000 -o u.data -- ./busy shares 10 2>err
	has "$(<err)" user
	near 60 1 "$(rows u.data sym -e instructions:u | samples_in sixty)"
}

test_refusals()
{
	refuses 'nothing to record' perf-counter record
	refuses instructions perf-counter record -e instrucions true
	refuses 'cannot go with -a' perf-counter record -a --lossless true
	refuses 'give cycles a period' perf-counter record -e cycles -F 99 true
	refuses 'more than the 1G' perf-counter record -m 2G true
	refuses 'not a regular file' perf-counter record -o . true
	refuses 'cannot create missing/data' perf-counter record -o missing/data true
}

test_top_of_a_command()
{
	perf-counter top "${EVERY_100K[@]}" -d 1000 -E 2 -s sym -- busy shares 20 >out
	same 'sixty thirty' "$(awk '/%/ { print $3 }' out | xargs)"
	near 120 1 "$(awk '$3 == "sixty" { print $2 }' out)"
}

press_q_later()
{
	await awk '/sixty/ { n++ } END { exit n < 2 }' screen
	printf q
	await grep restored screen
}

test_top_on_a_terminal()
{
	busy forever 1 &
	trap 'kill $!' EXIT
	press_q_later | TERM=xterm script -qec 'stty -g >before
		perf-counter top -e cycles:u -d 0.2 && stty -g | cmp - before
		echo restored: $?' /dev/null >screen
	has "$(<screen)" $'\e[H\e[J'
	has "$(<screen)" 'restored: 0'
}

test_top_stops_after_its_iterations()
{
	same 3 "$(perf-counter top -e cycles:u -d 0.1 -n 3 | grep -c 'samples of cycles:u')"
}

run_tests set_up
