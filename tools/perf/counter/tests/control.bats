#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
#
# --control, on either back end.

# shellcheck source=tools/perf/counter/tests/common.bash
. "$BATS_TEST_DIRNAME/common.bash"

# Three loops, of which a client that waits for each answer switches on the second.
client()
{
	local tell="printf '%s\\n' \$word >&5; head -c 5 <&6 >>$SCRATCH/answers"

	echo "$work loop 30000000; word=enable; $tell; $work loop 10000000"
	echo "word=disable; $tell; $work loop 30000000; word=ping; $tell"
}

@test "only what lies between enable and disable counts" {
	local how

	mkfifo "$SCRATCH"/{in,ack}
	exec 5<>"$SCRATCH/in" 6<>"$SCRATCH/ack"
	for how in "fifo:$SCRATCH/in,$SCRATCH/ack" fd:5,6; do
		: >"$SCRATCH/answers"
		count -D -1 --control "$how" -e branches:u sh -c "$(client)"
		between 10000000 11000000 "${counts[0]}"
		printf 'ack\n\0ack\n\0ack\n\0' | cmp - "$SCRATCH/answers"
	done
}

@test "a wrong command is named, and a closed pipe ends nothing" {
	count -D -1 -a --control fd:5 -e cs sleep 0.1 5< <(echo start)
	says "'start' is not a command.*<not counted>,,cs,.*cs: it was never enabled"
}
