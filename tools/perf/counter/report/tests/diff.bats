#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
#
# perf-counter diff, on recordings whose every sample is known.

# shellcheck source=tools/perf/counter/report/tests/made_up.sh
. "$BATS_TEST_DIRNAME/made_up.sh"

# changes OLD NEW [OPTION]...: "change symbol" for each row.
changes()
{
	perf-counter diff "$@" -j | jq -r '.events[0].rows[] | "\(.change) \(.symbol)"'
}

# The old program is gone, and the new one has its functions elsewhere.
setup_file()
{
	setup
	cp "$SHAPES" program
	marked perf.data.old "$PWD/program" 5 in_inner 2 in_parse_int 2 in_first_helper 1 in_outer
	rm program
	cp "$SHAPES-small" program
	marked perf.data "$PWD/program" 1 in_inner 2 in_parse_int 9 in_parse_text \
		2 in_first_helper 1 in_second_helper 1 in_outer
}

@test "functions are listed by their change" {
	same "$(cat <<-'EOF'
		# Old: 10 samples of cycles, standing for 10000 events; 0 lost
		# New: 16 samples of cycles, standing for 16000 events; 0 lost
		# In all +60.00%. Each change is a share of all the old events
		#   Change            Old            New  Object   Symbol
		   +90.00%              0           9000  program  app::parse(char const*)
		   -40.00%           5000           1000  program  app::inner (inlined)
	EOF
	)" "$(perf-counter diff --percent-limit 11 2>&1)"
}

@test "namesakes are matched with their own" {
	same "$(lines '9000 app::parse(char const*)' '-4000 app::inner' \
		'1000 helper (shapes_other.cc)' '0 app::parse(int)' '0 helper (shapes.cc)' \
		'0 app::outer')" "$(changes perf.data.old perf.data)"
	has "$(changes perf.data.old perf.data --children)" '-4000 app::middle'
	has "$(changes perf.data.old perf.data --no-inline)" '-4000 app::outer'
}

@test "a program that was renamed is still compared, and a function's parts are one" {
	cp "$BUSY" v1
	objcopy --redefine-sym thirty=sixty.cold "$BUSY" v2
	one_sample v1.data "$PWD/v1"
	fabricate v2.data cycles mmap $BASE 0x10000 0 "$PWD/v2" sample 2 "$(at sixty)" \
		sample 1 "$(at thirty)"
	same '2000 sixty' "$(changes v1.data v2.data)"
}

@test "stripped functions match only within one build" {
	strip -o bare "$BUSY"
	fabricate a.data -k cycles mmap $BASE 0x10000 0 "$PWD/bare" sample 1 "$(at sixty)"
	same "0 bare+$(start_of sixty)" "$(changes a.data a.data)"
	strip -o bare "$SHAPES"
	fabricate b.data -k cycles mmap $BASE 0x10000 0 "$PWD/bare" sample 3 "$(at main "$SHAPES")"
	same '2000 [bare]' "$(changes a.data b.data)"
}

@test "debug information on one side only is no change" {
	mkdir bare.d
	strip -g -o bare.d/program "$SHAPES"
	marked bare.data "$PWD/bare.d/program" 5 in_inner 2 in_parse_int 2 in_first_helper 1 in_outer
	same 0 "$(changes perf.data.old bare.data 2>err | cut -d' ' -f1 | uniq)"
	has "$(<err)" 'only one build of program has debug information'
}

@test "the flame graph has what grew in red and what shrank in blue" {
	local grown="//svg[text='app::parse(char const*)']" shrunk="//svg[text='app::inner']"

	perf-counter diff --flamegraph d.svg
	same 'app::inner (5000 to 1000 events, -40.00%)' "$(svg d.svg "$shrunk//title")"
	same '45.0000% 25.0000%' "$(svg d.svg "concat($grown/@width, ' ', $shrunk/@width)")"
	[[ $(svg d.svg "$grown/rect/@fill") == '#f'?[0-9]?[0-9]? ]]
	[[ $(svg d.svg "$shrunk/rect/@fill") == '#'[0-9]???f? ]]
	same '#e8e8e8' "$(svg d.svg "//svg[text='app::parse(int)']/rect/@fill")"
}

@test "what cannot be compared is refused" {
	fabricate e.data page-faults
	refuses 'record the same event for both' perf-counter diff perf.data e.data
	refuses 'give two recordings' perf-counter diff perf.data
	refuses 'give two recordings' perf-counter diff perf.data perf.data perf.data
	refuses 'No such file' perf-counter diff missing perf.data
	refuses 'is the recording' perf-counter diff --flamegraph perf.data.old
}
