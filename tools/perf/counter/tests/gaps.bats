#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
#
# What might go uncounted is counted, or stat says so and fails. In a guest with two CPUs.

# shellcheck source=tools/perf/counter/tests/common.bash
. "$BATS_TEST_DIRNAME/common.bash"

online=/sys/devices/system/cpu/cpu1/online
as_user=(setpriv --reuid 60001 --regid 60001 --clear-groups)

teardown()
{
	echo 1 >"$online"
	rm -rf /dev/shm/gaps
}

@test "a set-uid program fails the count" {
	local stat=("${as_user[@]}" ./perf-counter stat -e instructions:u)

	install -D -t /dev/shm/gaps "$OUT/bin/perf-counter" "$work"
	cd /dev/shm/gaps
	install -m 4755 work privileged
	echo '{"version": 1, "counts": {"instructions:u": 1000}}' >base.json
	exits 125 "${stat[@]}" -x, --baseline base.json ./privileged loop 1000000
	says 'set-uid.*<not counted>,,instructions:u.*neither saved nor compared'
	exits 125 "${stat[@]}" sh -c './privileged loop 1000000; :'
	says 'instructions:u +\(partial\)'
	exits 0 "${stat[@]}" sh -c './work loop 1000000; :'
}

@test "a CPU that comes late" {
	local late=(sh -c "echo 1 >$online; exec taskset -c 1 $work loop 10000000")

	echo 0 >"$online"
	if [[ ${PERF_COUNTER_BACKEND-} ]]; then
		rejects 'CPU 1 came online meanwhile' -a -e branches:u "${late[@]}"
		return
	fi
	count -a -A -e branches:u "$work" loop 1
	same CPU0 "${counts[*]}"
	count -a -e branches:u "${late[@]}"
	between 10000000 11000000 "${counts[0]}"
}

@test "threads that are born during the attach" {
	local status=0 workers

	coproc WORK { exec "$work" grow 100000 3>&-; }
	read -r <&"${WORK[0]}"
	# shellcheck disable=SC2016 # that is for the command
	perf-counter stat -x, -o "$SCRATCH/counts" -e branches:u -p "$WORK_PID" \
		sh -c 'echo; read -r n; echo "$n" >"$0"' "$SCRATCH/workers" \
		<&"${WORK[0]}" >&"${WORK[1]}" 2>"$SCRATCH/said" || status=$?
	workers=$(<"$SCRATCH/workers")
	said=$(<"$SCRATCH/said")$(<"$SCRATCH/counts")
	if [[ ${PERF_COUNTER_BACKEND-} ]] && ((status == 125)); then
		says 'born during the attach.*<not counted>'
	else
		same 0 "$status"
		between $((workers * 100000)) $((workers * 100500 + 10000)) "${said%%,*}"
	fi
}
