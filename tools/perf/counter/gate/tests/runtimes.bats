#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
#
# Unchanged programs give the same baseline in any place, at any time and under any load.

# shellcheck source=vm/tests/launcher.bash
. "$BATS_TEST_DIRNAME/../../../../../vm/tests/launcher.bash"
# shellcheck source=tools/perf/counter/gate/tests/workloads.bash
. "$BATS_TEST_DIRNAME/workloads.bash"

# repeats NAME: the second and third run fight for one CPU of the host.
repeats()
{
	local save=("$OUT/bin/perf-counter" gate --timeout 900 --save base.json --) place cpu runs=()

	enter
	mkdir -p one second/one third
	cd one || return
	workload "$1"
	cp -r . ../second/one
	cp -r . ../third
	"${save[@]}" "${command[@]}" >out </dev/null

	cpu=$(awk -F'[-,\t]' '/^Cpus_allowed_list/ { print $2 }' /proc/self/status)
	for place in ../second/one ../third; do
		env -C "$place" PLACE="$place" taskset -c "$cpu" \
			"${save[@]}" "${command[@]}" >"$place/out" </dev/null 3>&- &
		runs+=($!)
	done
	wait "${runs[@]}"
	for place in ../second/one ../third; do
		diff base.json "$place/base.json"
		cmp out "$place/out"
	done
}

@test "c++" {
	repeats sorting
}

@test "rust" {
	repeats rust
}

@test "python" {
	repeats python
}

@test "perl" {
	repeats perl
}

@test "node" {
	repeats node
}

@test "java" {
	repeats java
}

@test "pipeline" {
	repeats pipeline
}

@test "loopback server" {
	repeats server
}

@test "a JVM's wait at its exit is left out" {
	enter
	workload java
	sed -i s/300000/30000/ Words.java
	javac Words.java
	"$OUT/bin/perf-counter" gate --timeout 900 --save base.json -- "${command[@]}" </dev/null
	between 0 1000000 "$(jq '.benchmarks.default.totals.idle_time // 0' base.json)"
}
