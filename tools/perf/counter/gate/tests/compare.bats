#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# shellcheck disable=SC2016 # jq expands these, and backquotes are Markdown's
#
# Verdicts and reports, from baselines that are made up. No guest runs.

# shellcheck source=tools/perf/counter/gate/tests/common.bash
. "$BATS_TEST_DIRNAME/common.bash"

# baseline FILE BENCHMARKS: the second is for jq. Each cost is of so many nanoseconds.
baseline()
{
	jq -n 'def cost($ns): {instructions: (2 * $ns), cpu_time: $ns, cycles: (4 * $ns)};
	       def program($ns): {command: ["x"], settings: {model: "1"},
				  totals: (cost($ns) + {elapsed_time: $ns}),
				  functions: {x: {work: cost($ns)}}};
	       def region($calls; $ns): cost($calls * $ns) +
			{entries: $calls, functions: {x: {work: cost($calls * $ns)}}};
	       def harness($regions): program(1e9) + {unjudged: "a harness", regions: $regions};
	       {gate: 2, benchmarks: ('"$2"')}' >"$1"
}

# compares STATUS OLD NEW [OPTION]...
compares()
{
	baseline old.json "$2"
	baseline new.json "$3"
	exits "$1" gate --compare old.json new.json --json out.json --markdown out.md "${@:4}"
}

statuses()
{
	jq -r '.benchmarks[] | if .regions == [] then . else .regions[] end |
	       "\(.region // .benchmark)=\(.status)"' out.json | xargs
}

setup()
{
	enter
}

@test "new and removed benchmarks are told, and the others judged" {
	compares 1 '{a: program(1e6), b: program(1e6), c: program(1e6), gone: program(1e6)}' \
		'{a: program(1e6), b: program(5e5), c: program(2e6), fresh: program(1e6)}'
	same 'a=unchanged b=changed c=slower fresh=new gone=removed' "$(statuses)"
	same 'c c c b b b' "$(sed -En 's/.* in (.) (rose|fell) .*/\1/p' err | xargs)"
	says err '-500.000 us  work in x: 1,000,000 fewer instructions'
	says err 'the benchmark fresh is new'
	says out.md 'the benchmark `gone` was removed'
	exits 0 gate --compare old.json new.json --name b

	compares 0 '{a: program(1e6), gone: program(1e6)}' '{a: program(1e6), fresh: program(1e6)}'
	compares 125 '{gone: program(1e6)}' '{fresh: program(1e6)}'
	says err 'nothing was compared'
}

@test "regions are compared per call, to a fraction of a nanosecond" {
	compares 1 '{x: harness({half: region(2e6; 0.5), more: region(1000; 100)})}' \
		'{x: harness({half: region(1e6; 0.75), more: region(3000; 100)})}'
	same 'half=slower more=unchanged' "$(statuses)"
	says err 'FAILED: CPU time in half of x per iteration rose by 50.00%, from 0.5 ns to 0.75 ns'
	says err '+0.25 ns  work in x: 0.5 more instructions'
	same '[["half","work",0.25]]' \
		"$(jq -c '[.benchmarks[].functions[] | [.region, .function, .change.cpu_time]]' out.json)"
}

@test "a rise outside the regions, and in their calls, is told" {
	compares 0 '{x: (program(2e6) + {outside: cost(1e6), regions: {r: region(10; 1e5)}})}' \
		'{x: (program(7e6) + {outside: cost(5e6), regions: {r: region(20; 1e5)}})}'
	says err 'not checked: CPU time outside the regions in x rose by 400.00%'
	says out.md 'the region `r` of `x`: its calls went from 10 to 20'
}

@test "what cannot be judged is neither a pass nor slower" {
	compares 125 '{a: program(1e6), b: (program(1e6) + {unjudged: "it spins"})}' \
		'{a: program(2e6), b: program(1e6)}'
	same 'a=slower b=unjudged' "$(statuses)"
	says err 'the benchmark b cannot be judged: it spins'
	compares 125 '{x: harness({old: region(10; 1e5)})}' '{x: program(1e9)}'
	says out.md 'could not be judged'
}

@test "two baselines of format 1 are compared by their instructions" {
	cp "$BATS_TEST_DIRNAME/testdata/format-1.json" old.json
	jq '.benchmarks.default.totals.instructions = 3006' old.json >new.json
	exits 1 gate --compare old.json new.json
	says err 'FAILED: instructions in default rose by 50.00%'
}

@test "the narrowest limit holds" {
	local limits='[.benchmarks[].checks[] | select(.count == "cpu_time").max_increase + 0] | join(" ")'

	printf '%s\r\n' $'\xef\xbb\xbf# Limits' "--max-increase 'r[1]:30' --max-increase 'q*:40'" '' \
		'--name b --max-increase 20 x # its own' >list
	compares 1 '{a: program(1e6), b: program(1e6), c: harness({"r[1]": region(1; 1e6), q1: region(1; 1e6)})}' \
		'{a: program(11e5), b: program(12e5), c: harness({"r[1]": region(1; 13e5), q1: region(1; 1400001)})}' \
		--list list --max-increase cpu_time=10 --max-increase 50 --max-increase typo:1
	same '10 20 40 30' "$(jq -r "$limits" out.json)"
	same 'a=changed b=changed q1=slower r[1]=changed' "$(statuses)"
	says err "matches 'typo'"
}

@test "a library's cost has its caller, in the report and in the flame graph" {
	local library='def copies($parse; $print): {x: (program($parse + $print) | .functions =
		{"libc.so.6": {memcpy: (cost($parse + $print) +
					{callers: {x: {"parse<T>": cost($parse), print: cost($print)}}})}})};'

	compares 1 "$library copies(1e6; 4e6)" "$library copies(2e6; 3.9e6)" --flamegraph out.svg
	says err 'memcpy in libc.so.6, called from parse<T>: '
	python3 -c 'import xml.dom.minidom as x; x.parse("out.svg")'
	grep -q 'parse&lt;T&gt;.*1\.000 ms to 2\.000 ms' out.svg
	grep -q 'print.*4\.000 ms to 3\.900 ms' out.svg
}

@test "1,200 benchmarks fit a comment, with the changes first" {
	local suite='def suite(ns): {x: harness([range(1200) |
		{key: "\(.) \("BM_long_name<" * 40)", value: region(1000; ns)}] | from_entries)};'

	compares 1 "$suite suite(1000)" "$suite suite(if . == 700 then 2000 else 1000 + . % 3 end)"
	says out.md '1 slower, 1,199 as before'
	same 1 "$(grep -c '^| CPU time' out.md)"
	says out.md '| CPU time in `700 BM_'

	compares 1 "$suite suite(1000)" "$suite suite(2000 + .)"
	(($(wc -c <out.md) < 65536))
	grep -m 1 '^| CPU time' out.md | grep -q '`1199 BM_'
	says out.md "$((1200 - $(grep -c '^| CPU time' out.md))) more changes"
	same 1200 "$(grep -c FAILED err)"
}

@test "a list that is wrong names its line" {
	local line message

	while IFS='@' read -r line message; do
		printf 'true\n%s\n' "$line" >list
		exits 125 gate --save base.json --list list
		says err "list:2: $message"
	done <<-'EOF'
		seq 9 | wc@no shell runs it
		SIZE=1 ./bench@no shell runs it; write --env
		echo 'a@a quote is not closed
		echo $UNSET_@it names a variable
		--save other.json true@--save belongs on the command line
		true@an earlier line is also called 'true'
	EOF
	echo true | iconv -t UTF-16 >list
	exits 125 gate --save base.json --list list
	says err 'save it as UTF-8'
}
