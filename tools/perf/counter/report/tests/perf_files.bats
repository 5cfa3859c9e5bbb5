#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
#
# What perf record writes in a guest, read on the host.

# shellcheck source=tools/perf/counter/report/tests/lib.sh
. "$BATS_TEST_DIRNAME/lib.sh"

setup()
{
	cd "$SCRATCH" || return
}

setup_file()
{
	setup
	cp "$BUSY" "$PROGRAMS/libbusy.so" .
	gcc -pthread -D_GNU_SOURCE -Wl,--build-id="0x$(printf 'ab%.0s' {1..32})" -o long \
		"$HERE"/{busy,libbusy}.c
	cp busy rebuilt
	cp busy replaced
	objcopy -R .note.gnu.build-id --redefine-sym sixty=wrong busy other
	perf-counter-vm --discard-tmp --timeout 300 -- sh -ex 2>guest.log <<-'EOF' ||
		echo 0 >/proc/sys/kernel/perf_cpu_time_max_percent
		record() { perf record -q -N --no-bpf-event -c 200003 "$@"; }
		record -o copies.data --call-graph dwarf,2048 -z -e instructions:u ./busy shares 20
		record -o - --call-graph dwarf,2048 -e instructions:u ./busy shares 20 >piped.data
		perf-counter record -q -o ours.data -e instructions:u -c 200003 ./busy shares 20
		record -o long.data -e instructions:u ./long shares 20
		record -o group.data -e '{instructions:u,branches:u,cycles:u}:S' ./rebuilt shares 20
		record -o script.data -e instructions:u sh -c './replaced shares 2; cp busy a; mv a replaced'
	EOF
		die "the guest failed: $(<guest.log)"
}

# check_stacks FILE: 20 million instructions make 100 samples.
check_stacks()
{
	perf-counter report -i "$1" --folded >out 2>err
	near 30 1 "$(sed -n 's/^busy;_start;.*;main;shares;right;sixty //p' out)"
	near 10 1 "$(sed -n 's/^busy;_start;.*;main;shares;right;ten //p' out)"
}

@test "stack copies are unwound, from a compressed file" {
	check_stacks copies.data
	wanted=$(stock_rows copies.data sym | grep ,sixty)
	same "$wanted" "$(rows copies.data sym | grep ,sixty)"
}

@test "what went to a pipe is read, from a file or a pipe" {
	check_stacks piped.data
	check_stacks - < <(cat piped.data)
	head -c -100 piped.data >cut.data
	same 1 "$(status_of perf-counter report -i cut.data)"
	has "$(<err)" 'cut.data is cut off'
}

@test "perf annotate opens our recording" {
	has "$(stock annotate --stdio -i ours.data sixty 2>&1 | grep -E '^ +[1-9][0-9.]+ +:')" jne
}

@test "perf inject keeps all of our samples" {
	stock script -F time,ip -i ours.data >before
	near 100 2 "$(wc -l <before)"
	stock inject -b -i ours.data -o injected.data
	stock script -F time,ip -i injected.data | diff before -
	near 60 1 "$(rows injected.data sym | samples_in sixty)"
}

@test "perf knows the times of our samples" {
	local half halves=0

	for half in 1 2; do
		half=$(stock report -i ours.data --stdio -q -F sample -s comm --time 50%/$half | all_samples)
		((half))
		halves=$((halves + half))
	done
	near "$(rows ours.data comm | all_samples)" 1 $halves
	near "$(stat -c %Y ours.data)" 600 "$(date +%s -d "$(stock script -F tod -i ours.data | head -1)")"
}

@test "perf converts our recording, which tells the processor as its own do" {
	stock data convert -i ours.data --to-json ours.json
	near 100 2 "$(jq '.samples | length' ours.json)"
	stock report -i long.data --header-only | grep -E '^# cpu(desc|id) ' >wanted
	stock report -i ours.data --header-only | grep -E '^# cpu(desc|id) ' | diff wanted -
}

@test "a build ID of 32 bytes is known by its start" {
	near 60 1 "$(rows long.data sym | samples_in sixty)"
}

@test "each member of a group gets what it counted" {
	perf-counter report -i group.data -j -s symbol >out 2>err
	# Every second instruction of the loop is a branch.
	near 6000000 200003 "$(jq '.events[1].rows[] | select(.symbol == "sixty").count' out)"
	same '[false,false,true]' "$(jq -c '[.events[].modelled]' out)"
}

@test "a program that was rebuilt is known by perf's build ID" {
	cp other rebuilt
	has "$(HOME=$PWD rows group.data symbol -e instructions 2>err | head -1)" '[rebuilt]'
	has "$(<err)" 'rebuilt: it has changed since it was recorded'
}

@test "a program that was replaced before perf read its build ID has no names" {
	has "$(rows script.data symbol 2>err | head -1)" '[replaced]'
	has "$(<err)" 'it was replaced during the recording'
}

@test "fuzzer finds nothing in perf's files" {
	fuzz fuzz_recording "${RUNS:-1000}" 65536 copies.data piped.data group.data
}
