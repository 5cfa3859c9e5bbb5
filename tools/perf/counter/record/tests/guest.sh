# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034 # the variables are for those who source us
#
# For the tests of record and top that run in a guest with two CPUs, as root.

# shellcheck source=tools/perf/counter/report/tests/lib.sh
. "$BATS_TEST_DIRNAME/../../report/tests/lib.sh"

EVERY_100K=(-e instructions:u -c 100000)
AS_USER=(setpriv --reuid 1000 --regid 1000 --clear-groups)
CPU_1=/sys/devices/system/cpu/cpu1/online

# lost FILE
lost()
{
	perf-counter report -i "$1" 2>/dev/null | sed -n '1s/.*; \([0-9]*\) lost.*/\1/p'
}

# For setup_file. The checkout may be closed to other users.
share_programs()
{
	share_scratch
	chmod 777 "$SCRATCH"
	cp "$OUT/bin/perf-counter" "$OUT/tests/unwind/callee-static" "$BUSY" "$PROGRAMS/libbusy.so" \
		"$SCRATCH"
}

setup()
{
	cd "$SCRATCH"
}

teardown()
{
	[[ -z ${background-} ]] || kill "$background"
	[[ ! -d small ]] || { umount small && rmdir small; }
	echo 1 >$CPU_1
}
