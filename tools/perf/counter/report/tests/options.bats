#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
#
# The options of perf record, top, report and diff, as the installed perf lists them.

# shellcheck source=tools/perf/counter/report/tests/lib.sh
. "$BATS_TEST_DIRNAME/lib.sh"

setup()
{
	cd "$SCRATCH"
}

options_of_perf()
{
	{ stock "$1" -h 2>&1 || true; } | grep -E '^( {4}-[a-zA-Z]| {8}--)' |
		grep -oE '^ +(-[a-zA-Z],?)? *(--[a-z_0-9-]+)?' | tr -d , | xargs -n 1
}

# A newer perf may have options that we have not heard of, and those are named too.
@test "each is one of ours, or is refused by name" {
	local command option page said

	for command in record top report diff; do
		page=$(cat "$TOP"/tools/perf/counter/man/perf-counter-"$command".1)
		page+=$(perf-counter $command --help)
		page=${page//\\-/-}
		(($(options_of_perf $command | wc -l) > 30))
		for option in $(options_of_perf $command); do
			[[ ! $page =~ [\ \"]"$option"[^a-z-] ]] || continue
			said=$(perf-counter $command "$option" --help 2>&1) && die "$command takes $option"
			[[ $said == *"$command lacks perf's $option;"* ]] || has "$said" "'$option' is not"
		done
	done
}

@test "none is taken for the start of one of ours" {
	refuses "record lacks perf's --per-thread" perf-counter record --per-thread true
	refuses "report lacks perf's --demangle" perf-counter report --demangle
	refuses "diff lacks perf's --period" perf-counter diff --period
	refuses "top lacks perf's -K" perf-counter top -aK
	refuses "report lacks perf's -g graph,0.5,caller" perf-counter report -g graph,0.5,caller
	refuses 'write options in full' perf-counter report --flame out.svg
}
