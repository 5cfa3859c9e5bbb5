# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034 # the variables are for those who source us
#
# For the tests that make up their recordings with fabricate.

# shellcheck source=tools/perf/counter/report/tests/lib.sh
. "${BASH_SOURCE[0]%/*}/lib.sh"

SHAPES=$PROGRAMS/shapes
BASE=0x555500000000
START=(exec busy mmap "$BASE" 0x10000 0 "$BUSY")

# at FUNCTION [FILE [BASE]]: an address inside it.
at()
{
	local value

	value=$(nm "${2:-$BUSY}" | awk -v name="$1" '$3 == name { print $1 }')
	printf '%#x' $((${3:-$BASE} + 0x$value + 5))
}

# start_of FUNCTION [FILE]: its address in the file.
start_of()
{
	printf '%#x' $(($(at "$1" "${2:-$BUSY}" 0) - 5))
}

# stack FUNCTION...: innermost first.
stack()
{
	local name list=()

	for name; do
		list+=("$(at "$name")")
	done
	(IFS=,; echo "${list[*]}")
}

# Makes FILE of one sample in "sixty" of PROGRAM, which is a copy of busy.
one_sample()
{
	fabricate "$1" cycles exec busy mmap $BASE 0x10000 0 "$2" sample 1 "$(at sixty)"
}

# svg FILE XPATH
svg()
{
	sed 's/ xmlns="[^"]*"//' "$1" | xmllint --xpath "string($2)" -
}

setup()
{
	cd "$SCRATCH" || return
}

# marked FILE PROGRAM [COUNT MARK]...: samples at the marks of shapes, with their names kept.
marked()
{
	local file=$1 program=$2 steps=()

	shift 2
	while (($#)); do
		steps+=(sample "$1" $(($(at "$2" "$program") - 5)))
		shift 2
	done
	fabricate "$file" -g -k cycles flags 2 exec shapes mmap $BASE 0x10000 0 "$program" \
		"${steps[@]}"
}

# line_of TEXT: where shapes.cc has it.
line_of()
{
	echo "shapes.cc:$(grep -nF "$1" "$HERE/shapes.cc" | cut -d: -f1)"
}

S=1000000000
RUNNING=0 RUNNABLE=1 IO_WAIT=2 ASLEEP=3
LIBC_BASE=0x7f0000000000
SCHEDULE=0xffffffff81000010

libc()
{
	ldd "$BUSY" | awk '/libc\.so/ { print $3 }'
}

# in_libc FUNCTION: an address inside it.
in_libc()
{
	local value

	value=$(nm -D "$(libc)" | awk -v name="$1@@" 'index($3, name) == 1 { print $1 }')
	printf '%#x' $((LIBC_BASE + 0x$value + 1))
}

# waits FILE [STEP]...: ten seconds of a thread, from 1 to 11, in each of the states.
waits()
{
	fabricate "$1" -g wall-clock "${START[@]}" mmap $LIBC_BASE 0x400000 0 "$(libc)" \
		function $((SCHEDULE - 16)) 64 schedule '[kernel.kallsyms]' \
		thread 100 101 comm holder thread 100 100 \
		state $RUNNING span $S $((2 * S)) "$(stack ten main)" \
		state $ASLEEP waker 101 span $((2 * S)) $((8 * S)) \
		"$SCHEDULE,$(in_libc pthread_mutex_lock),$(stack sixty left main)" \
		state $IO_WAIT waker -1 span $((8 * S)) $((21 * S / 2)) \
		"$SCHEDULE,$(in_libc fsync),$(stack thirty right main)" \
		state $RUNNABLE waker 0 span $((21 * S / 2)) $((11 * S)) "$SCHEDULE,$(stack ten main)" \
		"${@:2}"
}

# durations FILE KEYS [OPTION]...: "milliseconds,cell..." for each row of a wall clock's report.
durations()
{
	rows "$@" | cut -d, -f2- | sed 's/000000,/,/'
}
