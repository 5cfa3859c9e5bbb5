#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# shellcheck disable=SC2030,SC2031 # no test needs the variables of another
#
# Baselines, in a guest with a PMU.

# shellcheck source=tools/perf/counter/tests/common.bash
. "$BATS_TEST_DIRNAME/common.bash"

base=$SCRATCH/base.json

# In each test, since bats gives each another environment, which the program reads.
setup()
{
	perf-counter stat -o /dev/null --save "$base" "$work" loop 1000000
	saved=$(<"$base")
}

# against STATUS FILE TURNS [OPTION]...
against()
{
	exits "$1" perf-counter stat --baseline "$2" "${@:4}" "$work" loop "$3"
}

@test "unchanged twenty times" {
	for _ in {1..20}; do
		against 0 "$base" 1000000
		says 'ok: instructions:u is unchanged'
	done
}

@test "catches a tenth of a percent" {
	against 1 "$base" 1001000 --max-increase 0.05
	says 'FAILED: instructions:u rose by 0\.09[0-9]{2}%, from 20[0-9]{5} to 20[0-9]{5}'
	against 0 "$base" 1001000 --max-increase 0.2%
	against 1 "$base" 1000001
	against 0 "$base" 0900000
	says 'ok: instructions:u fell by 9\.'
}

@test "as windows saves it" {
	local file=$SCRATCH/windows.json

	printf '\xef\xbb\xbf%s\r\n' "${saved//$'\n'/$'\r\n'}" >"$file"
	against 0 "$file" 1000000
	says 'is unchanged'
	iconv -f UTF-8 -t UTF-16 "$base" >"$file"
	against 0 "$file" 1000000
	says 'is unchanged'
}

# The first release's format, with a key from a later one.
@test "first format" {
	echo '{"note": [], "version": 1, "counts": {"Instructions:U": 3e6, "branches:u": 10}}' \
		>"$SCRATCH/first"
	against 1 "$SCRATCH/first" 1000000
	says 'ok: Instructions:U fell by .* from 3000000 .*FAILED: branches:u rose'
	against 0 "$SCRATCH/first" 1000000 -e instructions:u
}

@test "failure keeps the baseline" {
	exits 3 perf-counter stat --baseline "$base" --save "$base" sh -c 'exit 3'
	says 'neither saved nor compared'
	exits 125 perf-counter stat --baseline "$base" false
	against 1 "$base" 2000000 --save "$base"
	rejects 'the baseline' --baseline "$base" -o "$base" true
	rejects 'no count of branches:u' --baseline "$base" -e branches:u true
	# shellcheck disable=SC2016
	said=$(sh -c 'ulimit -f 0; "$@"' - perf-counter stat --save "$base" true 2>&1) && false
	says 'cannot write .*base.json: File too large'
	same "$saved" "$(<"$base")"
	same "$base" "$(echo "$base"*)"
}

@test "stand-ins are named, and do not fail on their rounding" {
	local file=$SCRATCH/stand-in cycles

	exits 0 perf-counter stat -x, -e cycles:u --save "$file" "$work" loop 1000000
	says ',cycles:u,.*\(modelled\).*cycles:u is a stand-in'
	cycles=${said%%,*}
	[[ $(<"$file") == *'"modelled": ['*'"cycles:u"'* ]]
	# As the first release saved it, with a fraction lost to another thread.
	echo "{\"version\": 1, \"counts\": {\"cycles:u\": $((cycles - 5))}}" >"$file"
	against 0 "$file" 1000000
	says 'is a stand-in.*within the rounding'
	against 1 "$file" 1100000
}
