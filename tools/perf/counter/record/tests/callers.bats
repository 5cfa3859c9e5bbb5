#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
#
# perf-counter record -g: made in a guest, and read on the host. A turn of callee's
# loop is two instructions, so a million turns are 20 samples.

# shellcheck source=tools/perf/counter/report/tests/lib.sh
. "$BATS_TEST_DIRNAME/../../report/tests/lib.sh"

PATH=$OUT/tests/unwind:$PATH
SORTED='sorted;.*;compare;realigned;growing;crowded;leaf'

# make_recordings LARGE_FILE: runs in the guest.
make_recordings()
{
	sample()
	{
		perf-counter record -q -g -c 100000 -o "$1.data" "${@:2}" 2>"$1.said"
	}
	local user=(-e instructions:u)

	echo 100000000 >/proc/sys/kernel/perf_counter_max_irq_rate
	# shellcheck disable=SC2016 # that shell expands it
	sample shapes "${user[@]}" sh -ec 'for job in sorted threaded signalled; do
		callee-64 $job 1000000; callee-32 $job 1000000; done
		callee-64 in_vdso 8000000; callee-64 compiled 1000000'
	sample hand "${user[@]}" callee-64 by_hand 1000000
	# The recorder sleeps until the process is gone.
	# shellcheck disable=SC2016 # that shell expands it
	sample short "${user[@]}" sh -c 'kill -STOP $PPID; callee-32 in_vdso 2000000; kill -CONT $PPID'
	sample split "${user[@]}" ./split sorted 1000000
	# shellcheck disable=SC2016 # that shell expands them
	NODE_OPTIONS=--mine PYTHONPERFSUPPORT=0 sample jit --jit \
		sh -c 'echo "$NODE_OPTIONS,$PYTHONPERFSUPPORT,$JAVA_TOOL_OPTIONS" >flags'
	sample kernel -e instructions callee-static in_kernel 5000000
	# So much stack so often is past the limit on captures, unless the thread may be stopped.
	sample deep "${user[@]}" --lossless callee-64 deep 1000000 2000
	sample deeper "${user[@]}" --lossless callee-64 deep 1000000 11000
	sample cut "${user[@]}" --call-graph dwarf,4096 callee-static deep 1000000 100
	sample damaged "${user[@]}" ./damaged sorted 1000000
	sample fp "${user[@]}" --call-graph fp busy shares 10
	sample all "${user[@]}" -a callee-64 by_turns 100000 9
	sample two -e instructions:u,branches:u callee-64 by_turns 100000 9
	sample gzip "${user[@]}" gzip -c "$1" >compressed

	# It runs until its recorder has read of it. The file holds this command line too.
	mkdir private
	sample gone "${user[@]}" unshare -m sh -ec 'mount -t tmpfs none private
		cp callee private/gone; exec 7<private/gone; rm private/gone
		until grep -qsa "gone (delete[d])" gone.data; do sleep 0.1; done |
			/proc/self/fd/7 crowd 1000000 1' >/dev/null
	perf-counter top -g "${user[@]}" -c 100000 -d 1000 -E 1 callee-64 sorted 1000000 >view
}

setup()
{
	cd "$SCRATCH"
}

setup_file()
{
	setup
	cp "$OUT/tests/unwind/callee-64" callee
	printf '\xff%.0s' {1..2000} >rubbish
	objcopy --dump-section .eh_frame=table callee unused
	truncate -r table rubbish
	objcopy --update-section .eh_frame=rubbish --remove-section .note.gnu.build-id callee damaged
	objcopy --only-keep-debug --compress-debug-sections=zstd \
		"$OUT/tests/unwind/callee-debug-frame" split.debug
	objcopy --strip-all --add-gnu-debuglink=split.debug "$OUT/tests/unwind/callee-debug-frame" split
	perf-counter-vm --smp 2 --discard-tmp --timeout 300 -- \
		bash -exc "$(declare -f make_recordings); make_recordings \"\$0\"" \
		"$OUT/tests/unwind/callee-static" </dev/null 2>guest.log ||
		die "the guest failed: $(tail guest.log ./*.said)"
}

@test "reaches the root without frame pointers" {
	stacks shapes
	near 20 1 "$(samples_with "callee-64;_start;.*;main;$SORTED")"
	near 20 1 "$(samples_with "callee-32;_start;.*;main;$SORTED")"
	near 40 2 "$(samples_with "callee-..;[^;]*;[^;]*;thread_main;$SORTED")"
	near 80 2 "$(samples_with 'callee-..;_start;.*;main;signalled;raising;.*;handler;leaf')"
	silent cat shapes.said
}

@test "from the vDSO and a JIT compiler's code" {
	stacks shapes
	(($(samples_with '.*;_start;.*;main;in_vdso;.*clock_gettime;.*') > 20))
	same 0 "$(samples_with 'callee-64;[^_].*clock_gettime.*')"
	near 20 1 "$(samples_with '.*;_start;.*;main;compiled;framed;leaf')"
	near 20 1 "$(samples_with '.*;_start;.*;main;compiled;bare;leaf')"
}

@test "from the vDSO of a 32-bit process that has gone" {
	stacks short
	(($(rows short.data object,symbol | grep -F '[vdso],' | grep -vF '[unknown]' | all_samples) > 5))
	same 0 "$(samples_with 'callee-32;\[incomplete\].*')"
	silent cat short.said
}

@test "from code with no table, and a step that may skip a caller marks its chain" {
	stacks hand
	near 20 1 "$(samples_with 'callee-64;_start;.*;main;by_hand;saving')"
	near 20 1 "$(samples_with 'callee-64;\[incomplete\];.*winding')"
}

@test "by the .debug_frame of a debug file" {
	stacks split
	near 20 1 "$(samples_with "split;_start;.*;main;$SORTED")"
}

@test "--jit adds to the user's flags, and says so" {
	has "$(<flags)" '--perf-basic-prof --interpreted-frames-native-stack --mine,0,-XX:'
	has "$(<flags)" -XX:+DumpPerfMapAtExit
	has "$(<jit.said)" "sets NODE_OPTIONS='--perf-basic-prof"
	has "$(<jit.said)" 'leaves PYTHONPERFSUPPORT=0'
	refuses 'needs one' perf-counter record --jit -p $$
}

@test "from the kernel" {
	stacks kernel
	(($(samples_with '.*;vfs_read.*')))
	wanted=$(samples_with '.*;vfs_read.*')
	same "$wanted" "$(samples_with 'callee-static;_start;.*;main;in_kernel;.*;vfs_read.*')"
}

# A level takes 96 bytes.
@test "through a megabyte of stack" {
	stacks deep
	near 20 1 "$(samples_with '.*;_start;.*;main;deep(;descend)+;leaf')"
	same 2001 "$(grep 'leaf ' stacks | grep -o descend | wc -l)"
	stacks deeper
	near 20 1 "$(samples_with '.*;_start;.*;main;deep;.*;descend;leaf')"
}

@test "a chain that is cut says so" {
	stacks cut
	same 0 "$(samples_with '.*;main;.*;leaf')"
	near 98 3 "$(perf-counter report -i cut.data | sed -n 's/^# \([0-9]*\).*incomplete/\1/p')"
}

@test "a damaged table costs only callers" {
	has "$(<damaged.said)" 'damaged: its unwind table is damaged'
	near 20 1 "$(rows damaged.data sym | samples_in leaf)"
}

@test "by frame pointers if asked" {
	stacks fp
	near 30 1 "$(samples_with '.*;main;shares;left;thirty')"
	same 0 "$(samples_with 'busy;_start;.*;thirty')"
}

@test "on all CPUs, and with two events" {
	stacks all
	near 20 2 "$(samples_with '.*;_start;.*;by_turns;left(;descend){4};leaf')"
	stacks two -e branches
	near 10 1 "$(samples_with '.*;_start;.*;by_turns;right(;descend){4};leaf')"
}

@test "of a program that is deleted, in a mount namespace of its own" {
	stacks gone
	near 20 1 "$(samples_with '[^;]*;[^;]*;[^;]*;in_crowd;leaf')"
}

@test "of one of the system's programs" {
	stacks gzip
	(($(samples_with 'gzip;.*;__libc_start_main[^;]*;.*') * 100 >= $(samples_with '.*') * 90))
	has "$(perf-counter report -i gzip.data)" '# 0.00% of the stacks are incomplete'
}

@test "top shows callers" {
	has "$(<view)" '<- crowded'
	has "$(<view)" '<- main'
}
