#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Baselines, in a guest with a PMU.

# shellcheck source=tools/perf/counter/tests/common.sh
. "$(dirname "$0")/common.sh"

set_up()
{
	base=$SCRATCH/base.json
	perf-counter stat -o /dev/null --save "$base" "$work" loop 1000000
	saved=$(<"$base")
}

# against STATUS FILE TURNS [OPTION]...
against()
{
	run "$1" perf-counter stat --baseline "$2" "${@:4}" "$work" loop "$3"
}

test_unchanged_twenty_times()
{
	for _ in {1..20}; do
		against 0 "$base" 1000000
		says 'ok: instructions:u is unchanged'
	done
}

test_catches_a_tenth_of_a_percent()
{
	against 1 "$base" 1001000 --max-increase 0.05
	says 'FAILED: instructions:u rose by 0\.09[0-9]{2}%, from 20[0-9]{5} to 20[0-9]{5}'
	against 0 "$base" 1001000 --max-increase 0.2%
	against 1 "$base" 1000001
	against 0 "$base" 0900000
	says 'ok: instructions:u fell by 9\.'
}

test_as_windows_saves_it()
{
	local file=$SCRATCH/windows.json

	printf '\xef\xbb\xbf%s\r\n' "${saved//$'\n'/$'\r\n'}" >"$file"
	against 0 "$file" 1000000
	says 'is unchanged'
	iconv -f UTF-8 -t UTF-16 "$base" >"$file"
	against 0 "$file" 1000000
	says 'is unchanged'
}

# The first release's format, with a key from a later one.
test_first_format()
{
	echo '{"note": [], "version": 1, "counts": {"Instructions:U": 3e6, "branches:u": 10}}' \
		>"$SCRATCH/first"
	against 1 "$SCRATCH/first" 1000000
	says 'ok: Instructions:U fell by .* from 3000000 .*FAILED: branches:u rose'
	against 0 "$SCRATCH/first" 1000000 -e instructions:u
}

test_failure_keeps_the_baseline()
{
	run 3 perf-counter stat --baseline "$base" --save "$base" sh -c 'exit 3'
	says 'neither saved nor compared'
	against 1 "$base" 2000000 --save "$base"
	rejects 'would overwrite the baseline' --baseline "$base" -o "$base" true
	rejects 'no count of branches:u' --baseline "$base" -e branches:u true
	# shellcheck disable=SC2016
	said=$(sh -c 'ulimit -f 0; "$@"' - perf-counter stat --save "$base" true 2>&1) && false
	says 'cannot write .*base.json: File too large'
	same "$saved" "$(<"$base")"
	same "$base" "$(echo "$base"*)"
}

run_tests set_up
