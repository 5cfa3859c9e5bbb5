#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
#
# report --firefox, read as the Firefox Profiler's definition of its format says.

# shellcheck source=tools/perf/counter/report/tests/made_up.sh
. "$BATS_TEST_DIRNAME/made_up.sh"

# samples FILE: "thread stack time weight" for each sample.
samples()
{
	jq -r '.shared as $s |
		def path_of: ($s.stackTable.prefixOffset[.] as $up |
			if $up > 0 then (. - $up | path_of) + ";" else "" end) +
			$s.stringArray[$s.funcTable.name[$s.frameTable.func[$s.stackTable.frame[.]]]];
		.threads[] | .tid as $tid | .samples | range(.length) as $i |
		[$tid, (.stack[$i] | path_of | gsub(" "; "_")), .time[$i], .weight[$i]] | join(" ")' "$1"
}

# runs FILE: "thread stack start weight" for each run of samples with one stack.
runs()
{
	samples "$1" | awk '
		$1 $2 != last { if (NR > 1) print head, sum; head = $1 " " $2 " " $3; sum = 0 }
		{ last = $1 $2; sum += $4 }
		END { print head, sum }'
}

@test "a wait fills its span" {
	waits perf.data
	perf-counter report --firefox out.json
	same "$(lines '100 main;ten;[running] 0 1000' \
		'100 main;left;sixty;pthread_mutex_lock;schedule;[asleep] 1000 6000' \
		'100 main;right;thirty;fsync;schedule;[waiting_for_I/O] 7000 2500' \
		'100 main;ten;schedule;[waiting_for_a_CPU] 9500 500')" "$(runs out.json)"
	# No fiftieth of the recording is without a sample, and the last is at its end.
	same 9999.999 "$(samples out.json | awk '$3 - last > 200 { exit } { last = $3 } END { printf "%.3f", last }')"
	same '["100",true,"busy","tracing-ms"]' \
		"$(jq -c '.threads[] | [.pid, .isMainThread, .name, .samples.weightType]' out.json)"
	same true "$(jq '[.. | objects | select(has("length")) | .length as $n | .[] | arrays |
		length == $n] | length > 30 and all' out.json)"
}

@test "the file does not grow with a wait" {
	waits perf.data state $ASLEEP span $((11 * S)) $((1000000 * S)) "$(stack shares main)"
	perf-counter report --firefox out.json
	near 105 5 "$(samples out.json | wc -l)"
}

@test "what is filtered out is a gap" {
	waits perf.data thread 100 102 state $ASLEEP span $S $((11 * S)) "$(stack shares main)"
	perf-counter report --firefox out.json --time '3,4 7,7.5' --tid 100
	same "$(lines '0 1000' '1000 0' '4000 500')" "$(runs out.json | cut -d' ' -f3-)"
	has "$(runs out.json)" '[not_sampled] 1000 0'
	same '[100]' "$(perf-counter report --firefox - --no-idle | jq -c '[.threads[].tid]')"
	refuses 'no sample of perf.data' perf-counter report --firefox out.json --pid 7
	has "$(runs out.json)" '[not_sampled]'
}

@test "an ordinary recording has each sample at its time" {
	fabricate perf.data -g cycles "${START[@]}" comm $'"a\\\xff' \
		time $S sample 1 "$(stack ten main)" time $((S + 1000000)) sample 1 "$(stack ten main)" \
		time $((S + 2000000)) sample 1 "$(stack sixty main)" \
		time $((2 * S)) sample 1 "$(stack ten main)"
	perf-counter report --firefox out.json
	same "$(lines '100 main;ten 0 2' '100 main;sixty 2 1' '100 [not_sampled] 3 0' \
		'100 main;ten 1000 1')" "$(runs out.json)"
	same $'"a\\\xef\xbf\xbd' "$(jq -r '.threads[0].name' out.json)"
	refuses 'give only one of' perf-counter report --firefox out.json --folded
	refuses 'the recording' perf-counter report --firefox perf.data
}
