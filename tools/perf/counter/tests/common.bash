# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034 # the variables are for those who source us
#
# What the tests of stat and list share. Starting a process is slow in the
# guest, so the shell does what it can itself.

# shellcheck source=scripts/lib/test.bash
. "${BASH_SOURCE[0]%/*}/../../../../scripts/lib/test.bash"

work=$OUT/tests/counter/work

# exits STATUS COMMAND...: its standard error becomes $said, and the array $lines.
exits()
{
	local status=0

	"${@:2}" 2>"$SCRATCH/stderr" || status=$?
	mapfile -t lines <"$SCRATCH/stderr"
	printf -v said '%s\n' "${lines[@]}"
	((status == $1)) || die "'${*:2}' gave $status, not $1: $said"
}

# says PATTERN: an extended regular expression that $said must match.
says()
{
	[[ $said =~ $1 ]] || die "wanted /$1/ in: $said"
}

# count ARG...: stat must succeed; the array $counts gets its first column.
count()
{
	exits 0 perf-counter stat -x, "$@"
	counts=("${lines[@]%%,*}")
}

# about WANTED NUMBER: starting and ending a static program adds a little.
about()
{
	between "$1" $(($1 + 100000)) "$2"
}

# rejects PATTERN ARG...: stat must fail on its own account.
rejects()
{
	exits 125 perf-counter stat "${@:2}"
	says "$1"
}

# copy_pmus NAME...: start a made-up directory of PMUs, $pmus, with the numbers of these.
copy_pmus()
{
	local name

	pmus=$BATS_TEST_TMPDIR/pmus
	for name; do
		mkdir -p "$pmus/$name"
		echo "$(<"/sys/bus/event_source/devices/$name/type")" >"$pmus/$name/type"
	done
}

# with_pmus COMMAND...: with $pmus in place of the kernel's. This is for a guest.
with_pmus()
{
	mount --bind "$pmus" /sys/bus/event_source/devices
	"$@"
}

teardown()
{
	[[ -z ${pmus-} ]] || umount /sys/bus/event_source/devices
}
