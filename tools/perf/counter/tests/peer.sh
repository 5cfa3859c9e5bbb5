#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Programs that others wrote, counted by perf-counter and by perf in one guest.

# shellcheck source=tools/perf/counter/tests/common.sh
. "$(dirname "$0")/common.sh"

set_up()
{
	cd "$SCRATCH" || exit
	cp "$TOP/COPYING" text
	for name in a b c d; do
		echo "int $name(int x) { return x * x % 7; }" >$name.c
	done
	printf 'all: a.s b.s c.s d.s\n%%.s: %%.c\n\tgcc -S $<\n' >Makefile
}

# agree PARTS COMMAND...: to within one in PARTS. perf adds to the environment,
# which changes what a program does, so the count starts after "env -i".
agree()
{
	local theirs command=(setarch -R env -i PATH=/usr/bin "${@:2}")

	run 0 perf stat -x, -e instructions:u -- "${command[@]}" >/dev/null
	theirs=${lines[-1]%%,*}
	count -e instructions:u -- "${command[@]}" >/dev/null
	echo "$2: ${counts[0]} instructions; by perf, $theirs"
	between $((theirs - theirs / $1)) $((theirs + theirs / $1)) "${counts[0]}"
}

test_gzip()
{
	agree 1000 gzip -9 -c text
}

test_sort()
{
	agree 1000 sort text
}

test_gcc()
{
	agree 1000 gcc -O2 -S a.c
}

test_make()
{
	agree 1000 make -B -j4
}

run_tests set_up
