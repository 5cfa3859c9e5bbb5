#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
#
# What perf-counter record leaves until the program has ended. Runs in a guest with two CPUs,
# as root. A turn of callee's loop is two instructions, so a million turns are 20 samples.

# shellcheck source=tools/perf/counter/record/tests/guest.sh
. "$BATS_TEST_DIRNAME/guest.sh"

SORTED='_start;.*;main;sorted;.*;compare;realigned;growing;crowded;leaf'

setup_file()
{
	share_programs
	cp "$OUT/tests/unwind/callee-64" "$SCRATCH/callee"
}

# stack_records FILE: the offset of each record that holds a part of a stack.
stack_records()
{
	{ LC_ALL=C grep -obUaP 'A\x00{4}\x90[\x18\x98]' "$1" || (($? == 1)); } | cut -d: -f1
}

# has_at_least SAMPLES FILE
has_at_least()
{
	(($(rows "$2" comm | all_samples) >= $1))
}

@test "a finished recording has chains, and no copy of a stack" {
	perf-counter record -qg "${EVERY_100K[@]}" -- ./callee sorted 1000000
	stacks perf
	near 20 1 "$(samples_with "callee;$SORTED")"
	silent stack_records perf.data
}

@test "report finds the callers for a recorder that was killed" {
	local recorder first

	mkfifo orders
	perf-counter record -qg "${EVERY_100K[@]}" -o killed.data -- \
		sh -c './callee sorted 1000000; exec cat orders' 3>&- &
	recorder=$!
	await sh -c 'LC_ALL=C grep -qaP "/cat\x00" killed.data'
	kill -KILL $recorder
	wait $recorder 2>/dev/null || true
	: >orders

	stacks killed
	near 20 1 "$(samples_with "callee;$SORTED")"
	near 20 1 "$(stock_rows killed.data sym | samples_in leaf)"

	# The kernel's type of the record is in the upper half of the sixth byte.
	first=$(stack_records killed.data | head -1)
	printf '\xf0' | dd of=killed.data bs=1 seek=$((first + 5)) conv=notrunc status=none
	same 1 "$(status_of perf-counter report -i killed.data)"
	has "$(<err)" '1 damaged records'
}

# The stack takes 190 KB, less than a quarter of the disk, and each of the 100 chains 16 KB.
@test "and for one whose disk has no room for the chains" {
	mkdir small
	mount -t tmpfs -o size=1500k none small
	perf-counter record -qg "${EVERY_100K[@]}" --lossless -o small/full.data -- \
		./callee deep 5000000 2000 2>err
	has "$(<err)" 'cannot write the callers: No space left on device'
	stacks small/full
	near 100 1 "$(samples_with 'callee;_start;.*;main;deep(;descend)+;leaf')"
}

# A level is 96 bytes of stack and 8 of a chain, so the disk would hold 50 stacks or 600 chains.
@test "stacks take a quarter of the disk, and then are unwound at once" {
	mkdir small
	mount -t tmpfs -o size=1m none small
	perf-counter record -qg "${EVERY_100K[@]}" --lossless -m 64K -o small/long.data -- \
		./callee sawtooth 50000 100 2>err
	silent cat err
	stacks small/long
	near 200 8 "$(samples_with 'callee;_start;.*;main;sawtooth;((descend;){201})?leaf')"
	same 0 "$(samples_with 'callee;\[incomplete\].*leaf')"
}

# record_compiler SAMPLES COMMAND...: it lives until jit.data has them, as then has unfinished.data.
record_compiler()
{
	rm -f jit.data unfinished.data
	{ await has_at_least "$1" jit.data && cp jit.data unfinished.data; } |
		perf-counter record -qg "${EVERY_100K[@]}" -o jit.data -- "${@:2}"
	silent stack_records jit.data
}

# Only its code shows the size of that frame.
@test "a thread that begins to compile code keeps its outer callers" {
	record_compiler 40 ./callee compiled_late 1000000
	stacks jit
	near 20 1 "$(samples_with 'callee;_start;.*;main;compiled_late;leaf')"
	near 20 1 "$(samples_with 'callee;_start;.*;main;compiled_late;[^;]*;leaf')"
}

# A runtime is known by the name of its file. Those two keep frame pointers.
@test "compiled code is copied, for a recording that ends and for one that does not" {
	local program file

	ln -f callee node
	ln -f callee libjvm.so
	for program in callee node libjvm.so; do
		record_compiler 20 ./$program compiled_loop 1050000 0 -XX:+PreserveFramePointer
		for file in jit unfinished; do
			stacks $file
			near 21 1 "$(samples_with "$program;_start;.*;main;compiled_loop;[^;]*;[^;]*")"
		done
	done
}

# many_programs [PREFIX]...: 150 of them take two samples each, and are deleted in the end.
many_programs()
{
	rm -f many.data
	mkdir -m 777 many
	tee many/{100..249} <callee >/dev/null
	chmod 755 many/*
	# shellcheck disable=SC2016 # for that shell
	"$@" ./perf-counter record -qg "${EVERY_100K[@]}" -o many.data -- sh -ec '
		for program in many/*; do $program sorted 100000; done
		until grep -qsa "many/24[9]" many.data; do sleep 0.1; done
		rm many/*' 2>err
	rmdir many
	stacks many
	near 300 1 "$(samples_with "[0-9]{3};$SORTED")"
	[[ $(<err) != *many/* ]]
}

@test "more programs than descriptors, all deleted, have their names and callers" {
	many_programs prlimit --nofile=48
	many_programs prlimit --nofile=48 "${AS_USER[@]}"
}

# write_over PROGRAM [COMMAND [OPTION]]: records it, puts another in its file, and runs that.
write_over()
{
	rm -f twice twice.data
	cp "$1" twice
	# shellcheck disable=SC2016 # for that shell
	perf-counter record -q "${3--g}" "${EVERY_100K[@]}" -o twice.data -- sh -ec '
		./twice sorted 1000000
		until LC_ALL=C grep -qsaP "$PWD/twic[e]\x00" twice.data; do sleep 0.1; done
		cat "$0" >twice; $1' "$BUSY" "${2-}" 2>err
	stacks twice 2>>err
}

# The static one is too large to be copied whole.
@test "a program that is written over keeps its callers and names" {
	local program

	objcopy -R .note.gnu.build-id callee no-id
	for program in callee callee-static no-id; do
		write_over $program
		near 20 1 "$(samples_with "twice;$SORTED")"
		[[ $(<err) != *twice* ]]
	done
	write_over callee-static '' --call-graph=fp
	near 20 1 "$(samples_with 'twice;.*leaf')"
}

@test "but does not lend them to the next, where no build ID tells the two apart" {
	objcopy -R .note.gnu.build-id callee no-id
	objcopy -R .note.gnu.build-id callee-static next
	BUSY=next write_over no-id './twice sorted 1000000'
	has "$(<err)" 'twice: it was overwritten'
	near 42 4 "$(samples_with 'twice;.*')"
	same 0 "$(samples_with 'twice;.*(leaf|sorted).*')"
}
