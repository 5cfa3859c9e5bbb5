#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
#
# perf-counter record and top. Runs in a guest with two CPUs, as root. The numbers
# of samples are instructions over the period, with a few more for starting up.

# shellcheck source=tools/perf/counter/record/tests/guest.sh
. "$BATS_TEST_DIRNAME/guest.sh"

has_samples()
{
	(($(rows "$1" comm | all_samples)))
}

# is_in_state PID STATES
is_in_state()
{
	[[ $(<"/proc/$1/stat") == *") "[$2]" "* ]]
}

setup_file()
{
	share_programs
	# On a busy host the tick comes late, and any rate seems high.
	echo 100000000 >/proc/sys/kernel/perf_counter_max_irq_rate
}

@test "follows threads and children" {
	perf-counter record "${EVERY_100K[@]}" -- busy family 40 2>err
	rows perf.data comm,dso,sym >out
	near 200 1 "$(samples_in busy,libbusy.so,in_library <out)"
	near 100 1 "$(samples_in first,busy,in_thread <out)"
	near 100 1 "$(samples_in second,busy,in_thread <out)"
	has "$(<err)" "wrote $(all_samples <out) samples to perf.data"
	same 600 "$(stat -c %a perf.data)"
}

# Each of the 200 processes runs a small part of one period. Their samples are a binomial.
@test "processes that are shorter than a period get their share" {
	# shellcheck disable=SC2016 # for that shell
	local script='i=0; while [ $i -lt 200 ]; do /bin/true; i=$((i + 1)); done' whole

	perf-counter stat -x, -o counts -e instructions:u -- sh -c "$script"
	whole=$(awk -F, '/instructions/ { print $1 }' counts)
	perf-counter record -q -e instructions:u -c $((whole / 100)) -- sh -c "$script"
	near 100 40 "$(rows perf.data comm | all_samples)"
}

@test "a stand-in is sampled only by name" {
	perf-counter record -q -- true
	has "$(perf-counter report)" ' of instructions, '
	perf-counter record -q -e cache-misses:u -- true 2>err
	has "$(<err)" stand-in
}

@test "no inherit" {
	perf-counter record -qi "${EVERY_100K[@]}" -- busy family 40
	near 0 5 "$(rows perf.data comm | all_samples)"
}

@test "a group of events" {
	perf-counter record -q -e '{instructions,branches}:u' -e page-faults -c 100000 --nmi \
		-- busy shares 20
	near 120 1 "$(rows perf.data sym -e instructions | samples_in sixty)"
	near 60 1 "$(rows perf.data sym -e branches | samples_in sixty)"
}

@test "a tracepoint" {
	perf-counter record -q -e sched:sched_process_fork -- busy family 1
	same 3,busy "$(rows perf.data comm)"
}

@test "attaches to a running process" {
	local server recorder

	mkfifo orders
	busy served 10 <orders >ready 3>&- &
	server=$!
	exec 7>orders
	await grep ready ready
	perf-counter record -q "${EVERY_100K[@]}" -p $server -o p.data 3>&- 7>&- &
	recorder=$!
	await test -e p.data
	echo >&7
	exec 7>&-
	wait $recorder
	near 100 1 "$(rows p.data comm,sym | samples_in server,in_library)"
}

@test "an ordinary user attaches to a crowd" {
	local recorder

	mkfifo crowd-orders
	"${AS_USER[@]}" ./callee-static crowd 500000 300 <crowd-orders >gathered 3>&- &
	exec 7>crowd-orders
	await grep ready gathered
	prlimit --nofile=32 --memlock=8388608 "${AS_USER[@]}" \
		./perf-counter record -qg "${EVERY_100K[@]}" -p $! -o crowd.data 3>&- 7>&- &
	recorder=$!
	await test -e crowd.data
	exec 7>&-
	wait $recorder
	same 0 "$(lost crowd.data)"
	near 3000 10 "$(perf-counter report -i crowd.data --folded | sed -n 's/.*;in_crowd;leaf //p')"
}

@test "a set-uid program is not passed over in silence" {
	install -m 4755 "$OUT/tests/unwind/callee-static" privileged
	same 125 "$(status_of "${AS_USER[@]}" ./perf-counter record -o suid.data \
		-- ./privileged sorted 1000)"
	has "$(<err)" set-uid
}

@test "a CPU that comes online is sampled" {
	echo 0 >$CPU_1
	perf-counter record -q "${EVERY_100K[@]}" -a -- \
		sh -c "echo 1 >$CPU_1; taskset -c 1 busy shares 20"
	near 120 2 "$(rows perf.data comm,sym | samples_in busy,sixty)"
}

@test "samples by frequency stand for all events" {
	perf-counter record -q -e instructions:u -F 1000 -- busy shares 200
	near 60 5 "$(share_of perf.data sixty)"
	near 200 20 "$(perf-counter report | sed -n '1s/.* for \([0-9]*\)...... events.*/\1/p')"
}

@test "all cpus and one" {
	perf-counter record -q "${EVERY_100K[@]}" -a -- busy shares 20
	near 120 2 "$(rows perf.data comm,sym | samples_in busy,sixty)"

	perf-counter record -q "${EVERY_100K[@]}" -C 1 -- \
		sh -c 'taskset -c 0 busy shares 20 zero; taskset -c 1 busy shares 20 one'
	rows perf.data comm,sym >out
	near 120 1 "$(samples_in one,sixty <out)"
	same 0 "$(samples_in zero,sixty <out)"
}

@test "lost samples are counted" {
	perf-counter record -q "${EVERY_100K[@]}" -m 1 -- busy unread 50 2>err
	has "$(<err)" "lost $(lost perf.data) samples"
	# Of 502, a page holds at most 100: fewer if the records of exec are still unread.
	near 451 50 "$(lost perf.data)"
	near 502 3 $(($(rows perf.data comm 2>err | all_samples) + $(lost perf.data)))
}

@test "lossless makes the program wait" {
	local recorder

	perf-counter record -q "${EVERY_100K[@]}" -m 1 --lossless -- \
		sh -c 'echo $$ >pid; exec busy unread 50' 3>&- &
	recorder=$!
	await is_in_state $recorder T
	await is_in_state "$(<pid)" SD
	kill -CONT $recorder
	wait $recorder
	same 0 "$(lost perf.data)"
	near 300 1 "$(rows perf.data sym | samples_in sixty)"
}

# The ring fills before exec returns, while record still waits to hear of that.
@test "lossless can start a command" {
	perf-counter record -q -g -e instructions -c 1000 -m 1 --lossless -- true 2>err
	has_samples perf.data 2>err
}

@test "interrupt leaves a valid file" {
	local recorder status=0

	env --default-signal=INT perf-counter record "${EVERY_100K[@]}" -o i.data -- \
		busy forever 1 2>err 3>&- &
	recorder=$!
	await has_samples i.data
	kill -INT $recorder
	wait $recorder || status=$?
	same 130 $status
	rows i.data comm >out
	has "$(<err)" "wrote $(all_samples <out) samples"
}

@test "so does a kill" {
	local recorder

	perf-counter record -a -e cpu-clock:u -o k.data 3>&- &
	recorder=$!
	await has_samples k.data
	kill -KILL $recorder
	wait $recorder 2>/dev/null || true
	same 0 "$(status_of perf-counter report -i k.data)"
}

@test "so does a full disk" {
	mkdir small
	mount -t tmpfs -o size=16k none small
	same 125 "$(status_of perf-counter record "${EVERY_100K[@]}" --lossless -m 1 \
		-o small/f.data -- sh -c 'busy shares 60 && echo finished')"
	same finished "$(<out)"
	rows small/f.data comm >out
	has "$(<err)" "No space left on device; it is valid, with the first $(all_samples <out) "
	near 250 40 "$(all_samples <out)"

	refuses 'No space left' perf-counter record -e instructions:u -o small/f.data -- true
	same f.data "$(ls -A small)"
}

@test "keeps the earlier file" {
	mkdir keep
	echo earlier >keep/data
	same 3 "$(status_of perf-counter record -e instructions:u -o keep/data -- sh -c 'exit 3')"
	same earlier "$(<keep/data.old)"

	same 127 "$(status_of perf-counter record -e instructions:u -o keep/data -- ./missing)"
	same earlier "$(<keep/data.old)"
	same $'data\ndata.old' "$(ls -A keep)"
}

@test "writes through links, to one writer at a time" {
	mkdir far
	echo earlier >far/target
	ln -s far/target link
	same 125 "$(status_of perf-counter record "${EVERY_100K[@]}" -o link -- \
		sh -c 'until [ -e far/target.old ]; do :; done; perf-counter record -o far/target true')"
	has "$(<err)" 'another command is writing far/target'
	same 'far/target earlier' "$(readlink link) $(<far/target.old)"
	has_samples link

	perf-counter record -q "${EVERY_100K[@]}" -o /dev/stdout -- \
		sh -c 'echo said; busy shares 1' >out 2>err
	same said "$(<err)"
	has_samples out
	[[ -L /dev/stdout ]]
}

@test "an ordinary user gets user mode" {
	prlimit --memlock=65536 "${AS_USER[@]}" \
		./perf-counter record -e instructions -c 100000 -o u.data -- ./busy shares 10 2>err
	has "$(<err)" user
	near 60 1 "$(rows u.data sym -e instructions:u | samples_in sixty)"
}

@test "refusals" {
	refuses 'nothing to record' perf-counter record
	refuses instructions perf-counter record -e instrucions true
	refuses 'cannot go with -a' perf-counter record -a --lossless true
	refuses 'takes fp, dwarf' perf-counter record --call-graph lbr true
	refuses 'an empty one' perf-counter record -o '' true
	refuses 'more than the 1G' perf-counter record -m 2G true
	refuses 'not a regular file' perf-counter record -o . true
	refuses 'cannot create missing/data' perf-counter record -o missing/data true
}

@test "top of a command" {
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

@test "top on a terminal" {
	busy forever 1 3>&- &
	background=$!
	press_q_later | TERM=xterm script -qec 'stty -g >before
		perf-counter top -e instructions:u -d 0.2 && stty -g | cmp - before
		echo restored: $?' /dev/null >screen
	has "$(<screen)" $'\e[H\e[J'
	has "$(<screen)" 'restored: 0'
}

@test "top stops after its iterations" {
	same 3 "$(perf-counter top -e instructions:u -d 0.1 -n 3 | grep -c 'samples of instructions:u')"
}
