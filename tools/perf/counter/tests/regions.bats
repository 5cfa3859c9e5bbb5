#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
#
# Named regions, on either back end, in a guest with a PMU.

# shellcheck source=tools/perf/counter/tests/common.bash
. "$BATS_TEST_DIRNAME/common.bash"

marked=$OUT/tests/counter/marked
unit=100000
slack=20000	# more than the branches of starting a thread

# check_rows: $lines has each region of "marked regions 3", in the order of their names.
check_rows()
{
	local row=0 wanted

	for wanted in 1,child,1 0,empty,3 '1,"inner, ""quoted"" \xff",1' 1,joined,1 1,left,1 \
		2,outer,1 1,right,1 3,sized,1; do
		row=$((row + 1))
		[[ ${lines[row]} == *",branches:u,"*",${wanted#*,}" ]] || die "no $wanted in: $said"
		between $((${wanted%%,*} * unit)) $((${wanted%%,*} * unit + slack)) "${counts[row]}"
	done
	same '9 0' "${#lines[@]} ${counts[2]}"
}

# check_units ROWS: after the whole command's, each row has the units that its name ends with.
check_units()
{
	local row units

	same "$1" "$((${#lines[@]} - 1))"
	for ((row = 1; row <= $1; row++)); do
		units=${lines[row]##* }
		units=${units%%,*}
		between $((units * unit)) $((units * unit + unit / 2)) "${counts[row]}"
	done
}

@test "a time that stat takes has no row in a region" {
	count -e duration_time,branches:u "$marked" regions 3
	says '^[0-9]+,ns,duration_time,'
	lines=("${lines[@]:1}") counts=("${counts[@]:1}")
	check_rows
}

@test "each region has a row, under a launcher too" {
	count -e branches:u "$marked" regions 3
	check_rows
	count -e branches:u env -i sh -c "$marked regions 3; :"
	check_rows
}

@test "each region is held against its baseline" {
	local base=$SCRATCH/base.json

	exits 0 perf-counter stat -r 2 -e branches:u --save "$base" "$marked" regions 3
	says "Region 'empty', 3 calls:"
	exits 1 perf-counter stat --baseline "$base" --max-increase 20 "$marked" regions 4
	says "ok: branches:u in region 'outer'.*FAILED: branches:u in region 'sized' rose by 3[23]\."
	rejects "did not mark the region 'child'" --baseline "$base" "$work" loop 1
}

@test "a region with no end is not counted" {
	rejects "the region 'unended' lacks a begin or an end" -j -e branches:u "$marked" unended 0
	says '"counter-value": "<not counted>".*"region": "unended", "calls": 0'
}

@test "a mark that nobody watches costs a few instructions" {
	between 2 16 "$("$marked" cost 0)"
}

@test "work counts once in a region that many threads and processes mark" {
	count -e branches:u "$OUT/tests/counter/family" teams 4
	check_units 4
}

@test "a mark leaves alone the descriptors that a program has reused" {
	count -e branches:u "$OUT/tests/counter/family" daemon 0
	check_units 2
}
