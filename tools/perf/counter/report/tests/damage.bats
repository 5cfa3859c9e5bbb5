#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
#
# perf-counter report on files that are cut off, damaged or of another kind.

# shellcheck source=tools/perf/counter/report/tests/made_up.sh
. "$BATS_TEST_DIRNAME/made_up.sh"

setup_file()
{
	setup
	fabricate perf.data -g instructions:u "${START[@]}" sample 100 "$(stack sixty left main)"
}

@test "a file cut anywhere gives what it has" {
	local size length status samples before=0

	size=$(stat -c %s perf.data)
	for ((length = 0; length < size - 100; length += length < 1500 ? 61 : 997)); do
		head -c $length perf.data >cut.data
		status=$(status_of perf-counter report -i cut.data -s comm -t ,)
		grep -qE 'cut.data is (empty|cut off)' err || die "at $length: $(<err)"
		samples=$(tail -n +2 out | cut -d, -f3 | all_samples)
		((samples >= before)) || die "at $length: $samples samples, after $before"
		((status == 1 || (status == 125 && !samples))) || die "at $length: status $status"
		before=$samples
	done
	near 95 5 "$samples"
	has "$(<out)" instructions:u
}

# poke FILE OFFSET BYTES: a copy of perf.data with other bytes there.
poke()
{
	cp perf.data "$1"
	printf %b "$3" | dd of="$1" bs=1 seek="$2" conv=notrunc status=none
}

@test "damage ends the report there" {
	local start size

	# Each sample has 7 words and a chain of 5.
	read -r start size < <(od -An -tu8 -j40 -N16 perf.data)
	poke bad.data $((start + size - 10 * 96)) '\0\0\0\0\0\0\0\0'
	same 1 "$(status_of perf-counter report -i bad.data)"
	has "$(<err)" 'is damaged at byte'
	has "$(<out)" '# 90 samples'
}

@test "foreign files" {
	refuses 'is not a recording' perf-counter report -i "$BUSY"
	refuses 'is not a regular file' perf-counter report -i .
	refuses 'No such file' perf-counter report -i missing
	poke big.data 0 2ELIFREP
	refuses big-endian perf-counter report -i big.data
	poke future.data 112 '\3'
	refuses 'format version 3, which needs a newer' perf-counter report -i future.data
}

# spoil FILE SECTION [SKIP]: a copy of shapes in which SECTION is all ones, after SKIP bytes.
spoil()
{
	local size offset

	read -r size offset < <(objdump -h "$SHAPES" | awk -v name="$2" '$2 == name { print $3, $6 }')
	cp "$SHAPES" "$1"
	head -c $((0x$size - ${3:-0})) /dev/zero | tr '\0' '\377' |
		dd of="$1" bs=1 seek=$((0x$offset + ${3:-0})) conv=notrunc status=none
}

# beside_busy PROGRAM: the functions of samples in PROGRAM, a copy of shapes, and in busy.
beside_busy()
{
	fabricate b.data cycles "${START[@]}" sample 1 "$(at ten)" \
		mmap $BASE 0x10000 0 "$PWD/$1" sample 2 $(($(at in_inner "$SHAPES") - 5))
	rows b.data symbol 2>err | xargs
}

@test "a damaged program costs only the names that depend on it" {
	spoil info .debug_info 12
	same '2,app::outer 1,ten' "$(beside_busy info)"
	has "$(<err)" 'info: its debug information is damaged'

	spoil table .eh_frame
	strip table
	same '2,[table] 1,ten' "$(beside_busy table)"
	has "$(<err)" 'table: its unwind table is damaged'

	head -c 9000 "$SHAPES" >short
	same '2,[short] 1,ten' "$(beside_busy short)"
	has "$(<err)" 'short: it is cut off or damaged'
}

@test "without its names a recording falls back on the files" {
	marked k.data "$SHAPES" 1 in_inner
	head -c -16 k.data >cut.data
	same 1 "$(status_of perf-counter report -i cut.data)"
	has "$(<out)" app::inner
	has "$(<err)" 'where names are kept'
	{ cat cut.data; head -c 16 /dev/zero | tr '\0' '\377'; } >bad.data
	same 1 "$(status_of perf-counter report -i bad.data)"
	has "$(<out)" app::inner
	has "$(<err)" 'the names in bad.data are damaged'
}

@test "fuzzer finds nothing in recordings" {
	unpack version-1
	unpack version-2
	marked names.data "$SHAPES" 1 in_inner 1 in_parse_int 1 in_parse_text
	unpack unfinished
	waits wall.data
	fuzz fuzz_recording "${RUNS:-3000}" 8192 perf.data names.data wall.data version-1 version-2 \
		unfinished
}

@test "fuzzer finds nothing in programs and maps" {
	strip -o stripped "$SHAPES"
	lines '1000 10 a<b<c>>' '1008 10 operator<<' 'ffffffff81000000 T _text [module]' >list
	objcopy --compress-debug-sections=zstd "$SHAPES" packed
	fuzz fuzz_names $((${RUNS:-3000} / 10)) 32768 "$SHAPES" stripped packed list
}
