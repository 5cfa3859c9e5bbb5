#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
#
# The same program in the guest and on the host, where something else judges it.

# shellcheck source=scripts/lib/test.bash
. "$BATS_TEST_DIRNAME/../../scripts/lib/test.bash"

programs=$OUT/tests/vm
vm=("$OUT/bin/perf-counter-vm" --timeout 300 --pmu intel-v5)

# agrees EVENT COLUMNS: our count is within 5% of the sum of cachegrind's columns.
agrees()
{
	local ours theirs

	ours=$(awk -v event="$1:u" '$2 == event { gsub(",", ""); print $1 }' "$SCRATCH/ours")
	theirs=$(awk -v wanted="^($2)\$" '
		/^events:/  { split($0, names) }
		/^summary:/ { for (i in names) if (names[i] ~ wanted) sum += $i; print sum }
	' "$SCRATCH/theirs")
	((theirs > 50000 && ours * 100 >= theirs * 95 && ours * 100 <= theirs * 105)) ||
		die "$1 is '$ours', but cachegrind's $2 is $theirs"
}

@test "vector instructions give what the host's processor gives" {
	"$programs/vector" >"$SCRATCH/host"
	"${vm[@]}" -- "$programs/vector" >"$SCRATCH/guest"
	diff "$SCRATCH/host" "$SCRATCH/guest"
}

@test "the emulator's own arithmetic raises no flag" {
	"$programs/flags" >"$SCRATCH/host"
	"${vm[@]}" --repeatable -- "$programs/flags" >"$SCRATCH/guest"
	diff "$SCRATCH/host" "$SCRATCH/guest"
}

@test "misses agree with cachegrind" {
	valgrind -q --tool=cachegrind --cache-sim=yes --cachegrind-out-file="$SCRATCH/theirs" \
		--I1=32768,8,64 --D1=32768,8,64 --LL=33554432,16,64 "$programs/misses"
	"${vm[@]}" --simulate -- "$OUT/bin/perf-counter" stat \
		-e cache-references:u,cache-misses:u,r0151:u,re424:u -- "$programs/misses" \
		2>"$SCRATCH/ours"

	agrees cache-references 'I1mr|D1mr|D1mw'
	agrees cache-misses 'ILmr|DLmr|DLmw'
	agrees r0151 'D1mr|D1mw'
	agrees re424 I1mr
}
