#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
#
# Programs that others wrote, counted by perf-counter and by perf in one guest.

# shellcheck source=tools/perf/counter/tests/common.bash
. "$BATS_TEST_DIRNAME/common.bash"

setup_file()
{
	cd "$SCRATCH" || exit
	cp "$TOP/COPYING" text
	for name in a b c d; do
		echo "int $name(int x) { return x * x % 7; }" >$name.c
	done
	printf 'all: a.s b.s c.s d.s\n%%.s: %%.c\n\tgcc -S $<\n' >Makefile
}

setup()
{
	cd "$SCRATCH" || exit
	# What a program does depends on its environment and signals, which perf changes.
	perf=(env -i --default-signal PATH=/usr/bin perf stat -x ',' -e instructions:u)
	mapfile -t environment < <("${perf[@]}" -o /dev/null env)
	ours=(env -i --default-signal "${environment[@]}" "$OUT/bin/perf-counter" stat
	      -x ',' -e instructions:u)
}

# agree PPM COMMAND...: to within so many parts in a million.
agree()
{
	local theirs

	exits 0 "${perf[@]}" -- "${@:2}" >/dev/null
	theirs=${lines[-1]%%,*}
	exits 0 "${ours[@]}" -- "${@:2}" >/dev/null
	echo "$2: ${said%%,*} instructions; by perf, $theirs"
	between $((theirs - theirs * $1 / 1000000)) $((theirs + theirs * $1 / 1000000)) "${said%%,*}"
}

@test "gzip" {
	agree 0 gzip -9 -c text
}

@test "sort" {
	agree 0 sort text
}

# These two look at the clock, and wait for children in any order.
@test "gcc" {
	agree 500 gcc -O2 -S a.c
}

@test "make" {
	agree 500 make -B -j4
}
