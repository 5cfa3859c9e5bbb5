# SPDX-License-Identifier: GPL-2.0
#
# The names of code that a JIT compiler has made.

# shellcheck source=tools/perf/counter/report/tests/made_up.sh
. "$BATS_TEST_DIRNAME/made_up.sh"

JIT=0x7e0000000000

teardown()
{
	rm -f "/tmp/perf-$$.map"
}

# jit_steps PID: four samples in the code of jit_map.
jit_steps()
{
	STEPS=(thread "$1" "$1" exec node mmap "$JIT" 0x1000 0 //anon sample 3 $((JIT + 0x1f))
	       sample 2 $((JIT + 0x100)) sample 1 $((JIT + 0x20)))
}

jit_map()
{
	printf '%x 20 JS:*fib a.js:1\n0x%016x 0x10 int J.run(int)\n' $JIT $((JIT + 0x100))
}

@test "a JIT compiler's names travel in the recording" {
	jit_steps $$
	jit_map >"/tmp/perf-$$.map"
	fabricate j.data -k cycles "${STEPS[@]}"
	rm "/tmp/perf-$$.map"
	same "$(lines '3,[jit],JS:*fib a.js:1' '2,[jit],int J.run(int)' '1,[anon],[unknown]')" \
		"$(rows j.data object,symbol)"
}

@test "the map of another process with the same pid is not taken" {
	jit_steps $$
	jit_map >"/tmp/perf-$$.map"
	touch -d yesterday "/tmp/perf-$$.map"
	fabricate j.data -k cycles "${STEPS[@]}"
	same '6,[anon]' "$(rows j.data symbol)"
	touch "/tmp/perf-$$.map"
	same '6,[anon]' "$(rows j.data symbol)"
}

@test "a map may be untidy or damaged, and may use an address twice" {
	local wanted

	wanted=$(lines '3,JS:*fib a.js:1' '2,int J.run(int)' '1,[anon]')
	jit_steps 100
	fabricate j.data cycles "${STEPS[@]}"
	mkdir -p root/tmp
	{ printf '\xef\xbb\xbf'; jit_map | sed 's/$/ \r/'; echo; } >root/tmp/perf-100.map
	same "$wanted" "$(rows j.data symbol --symfs root 2>&1)"
	{ lines 'no numbers' 'ffffffffffffffff 10 wraps' 12; jit_map; } >root/tmp/perf-100.map
	same "$wanted" "$(rows j.data symbol --symfs root 2>err)"
	has "$(<err)" 'perf-100.map has 3 damaged lines'
	{ jit_map; printf '%x 20 later\n' $JIT; } >root/tmp/perf-100.map
	has "$(rows j.data symbol --symfs root)" '3,later [reused address]'
}

# words BYTES NUMBER...: each in so many bytes, the lowest first.
words()
{
	local number i

	for number in "${@:2}"; do
		for ((i = 0; i < $1; i++)); do
			printf %b "\\x$(printf %x $((number >> 8 * i & 255)))"
		done
	done
}

# load_record TIME START INDEX NAME: of 16 bytes of code.
load_record()
{
	words 4 0 $((56 + ${#4} + 1 + 16))
	words 8 "$1" 0 "$2" "$2" 16 "$3"
	printf '%s\0%16s' "$4" ''
}

# dump [FLAGS]: "first" gives way to "second", which moves. A thread is late to write "early".
dump()
{
	words 4 0x4a695444 1 40 62 0 100
	words 8 1 "${1:-0}"
	load_record 2000 $JIT 1 first
	# A type that is not known.
	words 4 99 20 0 0 0
	load_record 4000 $JIT 2 second
	load_record 3000 $((JIT + 8)) 3 early
	words 4 1 64
	words 8 5000 0 0 $JIT $((JIT + 0x100)) 16 2
}

# dumped [-k]: makes d.data, with samples before and after each record of jit-100.dump.
dumped()
{
	fabricate d.data "$@" cycles mmap 0x1000 0x1000 0 "$PWD/jit-100.dump" mmap $JIT 0x1000 0 //anon \
		time 1500 sample 1 $((JIT + 9)) time 2500 sample 8 $((JIT + 9)) \
		time 3500 sample 2 $((JIT + 9)) time 4500 sample 4 $((JIT + 9)) \
		time 5500 sample 3 $((JIT + 0x10f))
}

@test "by a dump, an address has the name that it had at the time" {
	local wanted

	wanted=$(lines 8,first 7,second 2,early '1,[anon]')
	dump >jit-100.dump
	dumped
	same "$wanted" "$(rows d.data symbol 2>&1)"
	dumped -k
	rm jit-100.dump
	same "$wanted" "$(rows d.data symbol 2>&1)"
}

@test "a dump with the processor's times is as good as a map" {
	dump 1 >jit-100.dump
	dumped -k
	same "$(lines '15,early [reused address]' 3,second)" "$(rows d.data symbol)"
}

@test "a dump that is cut off, damaged or gone costs only its names, with a message" {
	dump | head -c -1 >jit-100.dump
	dumped -k 2>/dev/null
	same "$(lines 8,first '4,[anon]' 4,second 2,early | sort)" "$(rows d.data symbol 2>err | sort)"
	has "$(<err)" 'jit-100.dump is cut off or damaged at byte 295'
	echo 'These words are more than a header has room for.' >jit-100.dump
	dumped
	same '18,[anon]' "$(rows d.data symbol 2>err)"
	has "$(<err)" 'jit-100.dump does not start as a jitdump file does'
	rm jit-100.dump
	same '18,[anon]' "$(rows d.data symbol 2>err)"
	has "$(<err)" 'jit-100.dump cannot be read: No such file'
}

@test "fuzzer finds nothing in dumps" {
	dump >seed
	fuzz fuzz_names "${RUNS:-3000}" 1024 seed
}

# advice FILE STEP...: what report says of a sample in FILE, a copy of busy.
advice()
{
	cp "$BUSY" "$1"
	fabricate a.data -g -k cycles thread $$ $$ mmap $BASE 0x10000 0 "$PWD/$1" sample 1 "$(at ten)" \
		"${@:2}"
	{ perf-counter report -i a.data >/dev/null; } 2>&1
}

@test "a runtime's unnamed code brings advice, and other code does not" {
	local compiled=(mmap "$JIT" 0x1000 0 //anon sample 1 "$JIT")

	has "$(advice node "${compiled[@]}")" 'Node has not named its code; run it with --perf-basic'
	has "$(advice libjvm.so "${compiled[@]}")" '-XX:+DumpPerfMapAtExit -XX:+PreserveFramePointer'
	has "$(advice python3.12)" '-X perf, as record --jit does'
	silent advice node
	silent advice python3.11
	silent advice other "${compiled[@]}"
	jit_map >"/tmp/perf-$$.map"
	silent advice node "${compiled[@]}" sample 1 $((JIT + 0x800))
	silent advice python3.12 "${compiled[@]}"
}
