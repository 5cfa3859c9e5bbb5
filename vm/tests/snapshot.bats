#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# shellcheck disable=SC2016 # the guest's shell expands these
#
# The cache of booted guests.

# shellcheck source=vm/tests/launcher.bash
. "$BATS_TEST_DIRNAME/launcher.bash"

# which_boot OPTION...: no two boots have the same times in their logs.
which_boot()
{
	vm "$@" -- sh -c 'dmesg | sed "/Run .init/q" | cksum' </dev/null
}

setup_file()
{
	cd "$SCRATCH" || return
	XDG_CACHE_HOME=$PWD/first which_boot >first-boot
}

setup()
{
	enter
	cp -a "$SCRATCH/first" cache
	export XDG_CACHE_HOME=$PWD/cache
	first=$(<"$SCRATCH/first-boot")
	snapshot=$(echo cache/perf-counter-vm/*)
}

@test "a guest resumes with the date and its own random numbers" {
	local show=(sh -c 'date +%s; head -c 16 /dev/urandom | cksum') before=$EPOCHSECONDS

	same "$first" "$(which_boot)"
	vm -- "${show[@]}" >one </dev/null
	vm -- "${show[@]}" >two </dev/null
	(($(head -n 1 one) >= before && $(head -n 1 one) <= EPOCHSECONDS))
	[[ $(tail -n 1 one) != $(tail -n 1 two) ]]
}

@test "a machine with SVM has a snapshot of its own" {
	vm --pmu amd-core -- true </dev/null
	vm --pmu amd-core --svm -- grep -qw svm /proc/cpuinfo </dev/null
	exits 1 vm --pmu amd-core -- grep -qw svm /proc/cpuinfo
}

@test "a damaged snapshot is replaced and the oldest file makes room" {
	local second

	printf damage | dd of="$snapshot" bs=1 seek=9M conv=notrunc status=none
	truncate -s 500M cache/perf-counter-vm/old
	touch -d yesterday cache/perf-counter-vm/old
	second=$(which_boot)
	[[ $second != "$first" ]]
	same "$second" "$(which_boot)"
	same "$snapshot" "$(echo cache/perf-counter-vm/*)"
}

@test "a cache that others can write to is left alone" {
	chmod g+w cache/perf-counter-vm
	[[ $(which_boot) != "$first" ]]
	diff -r "$SCRATCH/first" cache
}

@test "a kernel is known by its content" {
	cp "$OUT/lib/perf-counter-vm/bzImage-default" kernel
	same "$first" "$(which_boot --kernel ./kernel)"
	echo >>kernel
	[[ $(which_boot --kernel ./kernel) != "$first" ]]
}

# The kernel's instructions and the time since the boot would show any difference.
@test "a repeatable run is the same whether it boots, saves or resumes" {
	local run=(--repeatable --simulate --smp 2 -- perf-counter stat -x ',' -e 'instructions,cycles:u'
		   -- cat /proc/uptime /proc/interrupts)

	vm --no-snapshot "${run[@]}" >out 2>&1 </dev/null
	same "$snapshot" "$(echo cache/perf-counter-vm/*)"
	mv out ../booted
	for _ in saves resumes; do
		vm "${run[@]}" >out 2>&1 </dev/null
		diff ../booted out
	done
	same 2 "$(find cache -type f | wc -l)"
}
