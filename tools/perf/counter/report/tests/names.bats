#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
#
# What perf-counter report calls an address, and when it will not say.

# shellcheck source=tools/perf/counter/report/tests/made_up.sh
. "$BATS_TEST_DIRNAME/made_up.sh"

VDSO=0x7e0000000000

@test "overloads and local namesakes have rows of their own" {
	marked o.data "$SHAPES" 4 in_parse_int 3 in_parse_text 2 in_first_helper 1 in_second_helper
	same "$(lines '4,app::parse(int)' '3,app::parse(char const*)' '2,helper (shapes.cc)' \
		'1,helper (shapes_other.cc)')" "$(rows o.data symbol)"
	same 4 "$(perf-counter report -i o.data --folded | cut -d' ' -f1,2 | sort -u | wc -l)"
	marked o.data "$SHAPES" 1 in_parse_int
	same 1,app::parse "$(rows o.data symbol)"
}

@test "inlined functions are frames" {
	local program

	for program in "$SHAPES" "$SHAPES-clang"; do
		marked i.data "$program" 2 in_inner 1 in_outer
		same "$(lines 'shapes;app::outer 1' 'shapes;app::outer;app::middle;app::inner 2')" \
			"$(perf-counter report -i i.data --folded)"
		same 3,app::outer "$(rows i.data symbol --no-inline)"
	done
	has "$(perf-counter report -i i.data)" 'app::inner (inlined)'
	same '[true,null]' "$(perf-counter report -i i.data -j | jq -c '[.events[0].rows[].inlined]')"
	marked l.data "$SHAPES" 1 in_lambda
	same '1,app::outer::{lambda#1}::operator()' "$(rows l.data symbol)"
}

@test "each frame has its line" {
	local program

	for program in "$SHAPES" "$SHAPES-clang"; do
		marked s.data "$program" 2 in_inner 1 in_outer
		same "$(lines "2,$(line_of in_inner)" "1,$(line_of in_outer)")" "$(rows s.data srcline)"
		perf-counter report -i s.data -s srcline,symbol --children -t , >out
		has "$(<out)" "66.67,0.00,0,$(line_of 'calls inner'),app::middle"
		has "$(<out)" "66.67,0.00,0,$(line_of 'calls middle'),app::outer"
	done
}

@test "long template names are shortened for people only" {
	local whole='app::pack<app::Box<app::Box<app::Box<app::Box<app::Box<app::Box<app::Box<int>'

	marked t.data "$SHAPES" 1 in_pack
	has "$(perf-counter report -i t.data)" ' app::pack<app::Box<app::Box<app::Box<app::Box<...> > > > >'
	has "$(perf-counter report -i t.data --full-names)" "$whole"
	has "$(rows t.data symbol)" "$whole"
}

@test "a stripped function is a row of its own" {
	strip -o stripped "$BUSY"
	fabricate s.data cycles mmap $BASE 0x10000 0 "$PWD/stripped" sample 2 "$(at sixty)" \
		sample 1 $(($(at sixty) + 9)) sample 1 "$(at ten)"
	same "$(lines "3,stripped+$(start_of sixty)" "1,stripped+$(start_of ten)")" "$(rows s.data sym)"
}

@test "the vDSO has names" {
	local address steps=()

	for ((address = VDSO; address < VDSO + 0x2000; address += 32)); do
		steps+=(sample 1 "$address")
	done
	fabricate v.data -k cycles mmap $VDSO 0x2000 0 '[vdso]' "${steps[@]}"
	has "$(rows v.data object,symbol)" '[vdso],clock_gettime'
}

@test "names and lines outlast their file" {
	cp "$SHAPES" gone
	marked k.data "$PWD/gone" 1 in_inner
	cp "$BUSY" gone
	same "1,app::inner,$(line_of in_inner)" "$(rows k.data symbol,srcline 2>&1)"
}

# replaced PROGRAM COMMAND: the name of a sample in sixty, when COMMAND runs before the end.
replaced()
{
	rm -f running
	cp "$1" running
	fabricate r.data -k cycles mmap $BASE 0x10000 0 "$PWD/running" sample 1 "$(at sixty)" \
		run "$2" 2>err
	rows r.data symbol 2>>err
}

@test "a file that is replaced while it is recorded gives its own names or none" {
	local program

	objcopy -R .note.gnu.build-id "$BUSY" anonymous
	objcopy --redefine-sym sixty=wrong anonymous other
	for program in "$BUSY" anonymous; do
		same 1,sixty "$(replaced "$program" 'cp other next && mv next running')"
		same '1,[running]' "$(replaced "$program" 'cp other running; touch -d 1999-01-01 running')"
		has "$(<err)" 'running: it was overwritten'
	done
}

@test "a file with no build ID is taken only if it has not changed, and with a message" {
	objcopy -R .note.gnu.build-id "$BUSY" plain
	one_sample p.data "$PWD/plain"
	same 1,sixty "$(rows p.data symbol 2>err)"
	has "$(<err)" 'the recording has no build ID for it'
	touch -d '1 minute ago' p.data
	same '1,[plain]' "$(rows p.data symbol 2>err)"
	has "$(<err)" 'plain: it has changed since it was recorded'
	same 1,sixty "$(rows p.data symbol --symfs /)"
}

@test "a deleted file is found again by its build ID" {
	cp "$BUSY" 'service (deleted)'
	one_sample d.data "$PWD/service (deleted)"
	mv 'service (deleted)' service
	same 1,service,sixty "$(rows d.data object,symbol)"
}
