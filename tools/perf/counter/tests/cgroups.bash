# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034 # the variables are for those who source us
#
# What the tests of cgroups share. They are for a guest. Each test has cgroups of its own,
# below the directory $cg, whose name within the hierarchy is $t.

# shellcheck source=tools/perf/counter/tests/common.bash
. "${BASH_SOURCE[0]%/*}/common.bash"

tenant=$OUT/tests/counter/tenant
odd_names=('a b' 'c,d' 'e"f' $'g\xfe' $'g\xff')

setup()
{
	t=t$$
	cg=/sys/fs/cgroup/$t
	mkdir "$cg" "$cg"/{a,a/x,b,idle}
	cd "$BATS_TEST_TMPDIR" || exit
	# 1, 2 and 4 million instructions
	job=("$tenant" "$cg/a" 500000 "$cg/a/x" 1000000 "$cg/b" 2000000)
}

teardown()
{
	((!${unplugged-0})) || echo 1 >/sys/devices/system/cpu/cpu1/online
	find "$cg" -depth -type d -delete
}

unplug()
{
	unplugged=1
	echo 0 >/sys/devices/system/cpu/cpu1/online
}

is_native()
{
	[[ ${PERF_COUNTER_BACKEND-} != perf_events ]]
}
