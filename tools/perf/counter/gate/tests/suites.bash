# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# Each suite in suites/ has a benchmark "changing", of as many laps as the file "laps" says,
# and one "steady".

# shellcheck source=vm/tests/launcher.bash
. "$BATS_TEST_DIRNAME/../../../../../vm/tests/launcher.bash"

# shellcheck disable=SC2034 # for those who source us
suites=$BATS_TEST_DIRNAME/suites

gate()
{
	"$OUT/bin/perf-counter" gate --timeout 900 "$@" </dev/null
}

# percent REGION MEASURE: what it is now in out.json, in percent of the baseline
percent()
{
	jq --arg region "$1" --arg measure "$2" '.checks[] |
		select(.count == $measure and (.region // "" | contains($region))) |
		100 * .now / .before | round' out.json
}

# gates_suite BUILD FUNCTION COMMAND...: "BUILD harmless" must add code that no benchmark runs.
gates_suite()
{
	local check=(gate --baseline base.json --json out.json -- "${@:3}")

	"$1"
	echo 4000 >laps
	exits 0 gate --save base.json -- "${@:3}"

	echo 8000 >laps
	exits 1 "${check[@]}"
	between 195 202 "$(percent changing elapsed_time)"
	between 99 101 "$(percent steady elapsed_time)"
	jq -r '.functions[0] | .region + " " + .function' out.json >first
	grep -q "changing.* .*$2" first || die "wanted $2 in: $(<first)"

	echo 2000 >laps
	exits 0 "${check[@]}"
	between 49 52 "$(percent changing elapsed_time)"

	"$1" harmless
	echo 4000 >laps
	exits 0 "${check[@]}"
	between 99 101 "$(percent changing elapsed_time)"
}
