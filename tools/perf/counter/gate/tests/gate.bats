#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# shellcheck disable=SC2016 # backquotes are Markdown's, and the guest's shell expands the rest
#
# perf-counter gate, from the host.

# shellcheck source=tools/perf/counter/gate/tests/common.bash
. "$BATS_TEST_DIRNAME/common.bash"

programs=$BATS_TEST_DIRNAME/programs

# build SLOWER
build()
{
	cc -O2 -pthread -DSLOWER="$1" -o bench "$programs/changes.c"
}

setup_file()
{
	cd "$SCRATCH" || return
	build 0
	gate --save base.json -- ./bench
}

setup()
{
	enter
	cp "$SCRATCH/base.json" .
}

# tiny TURNS: a program with no C library, whose instructions can be counted by eye.
tiny()
{
	cc -nostdlib -static -Wa,--defsym,TURNS="$1" -x assembler -o tiny - <<-'EOF'
		.globl _start
		_start: mov $TURNS, %ecx
		1: dec %ecx; jnz 1b
		mov $60, %eax; xor %edi, %edi; syscall
	EOF
}

@test "totals are exact and one file holds many" {
	tiny 1000
	exits 0 gate --save base.json --name "a \"tiny\" one" -- ./tiny
	same '2004 ["a \"tiny\" one","default"]' \
		"$(jq -c '.benchmarks | first(.[]).totals.instructions, keys_unsorted' base.json | xargs -d'\n')"
	wanted=$(jq .benchmarks.default "$SCRATCH/base.json")
	same "$wanted" "$(jq .benchmarks.default base.json)"
	same true "$(jq '.benchmarks.default | .totals.instructions ==
			([.functions[][].instructions] | add)' base.json)"
	grep -A 1 '^ *"spin (changes.c)": {$' base.json | grep -q '^ *"instructions": 200001, .*"cycles"'
}

# slower BIT NAME: one change alone must fail.
slower()
{
	build 0
	exits 0 gate --save fast.json -- ./bench "$2"
	build $((1 << $1))
	exits 1 gate --baseline fast.json --json out.json -- ./bench "$2"
}

failed_measures()
{
	jq -r '.checks[] | select(.passed | not).count' out.json | xargs
}

@test "instructions gate on request and are placed" {
	build 1
	exits 0 gate --baseline base.json -- ./bench
	says err 'not checked: instructions rose'
	exits 1 gate --baseline base.json --max-increase instructions=0 --max-increase 50 \
		--save base.json --json out.json --markdown out.md -- ./bench
	cmp base.json "$SCRATCH/base.json"
	says err 'FAILED: instructions rose'
	says err 'spin (changes.c) in bench: 200,000 more instructions'
	same instructions "$(failed_measures)"
	same 'false spin (changes.c) 200000 instructions' \
		"$(jq -r '.passed, (.functions[0] | .function, .change.instructions, .why[])' out.json | xargs)"
	grep -q '^| `spin (changes.c)` | `bench` | +25\.0.. us | 200,000 more instructions |$' out.md
}

@test "each function is told why it takes more time" {
	local function why

	build $((2 + 4 + 8 + 32 + 64 + 128))
	exits 1 gate --baseline base.json --json out.json -- ./bench
	same 'cpu_time elapsed_time' "$(failed_measures)"
	while read -r function why; do
		same "$why" "$(jq -r --arg name "$function" \
			'first(.functions[] | select(.function | split(" ")[0] == $name)).why[0]' out.json)"
	done <<-'EOF'
		scattered unprefetched
		erratic mispredictions
		cleared rep_bytes
		divided divisions
		chained dependences
	EOF
	says err '100,000 more divisions'
	says err '199 more calls of write'
}

@test "a sleep fails by elapsed time alone" {
	build 256
	exits 1 gate --baseline base.json --json out.json -- ./bench
	same elapsed_time "$(failed_measures)"
	same '50 idle_time' "$(jq -r '(.checks[2] | (.now - .before) / 1e6 | floor),
				      .functions[0].why[0]' out.json | xargs)"
	exits 0 gate --baseline base.json --max-increase elapsed-time=10000 -- ./bench
}

@test "lost parallelism fails where there are several CPUs" {
	slower 9 serial
	same elapsed_time "$(failed_measures)"
	says err 'less runs in parallel'
	exits 0 gate --smp 1 --save one.json -- ./bench serial
	build 0
	exits 0 gate --baseline one.json --json out.json -- ./bench serial
	same true "$(jq '.checks[2] | .now > .before * 0.95' out.json)"
}

@test "false sharing fails" {
	slower 10 sharing
	same 'count (changes.c) transfers' "$(jq -r '.functions[0] | .function, .why[0]' out.json | xargs)"
}

@test "peak memory is that of all processes at once" {
	slower 11 crowded
	same peak_memory "$(failed_measures)"
	same '3 5' "$(jq '.checks[3] | .before, .now | . / 1048576 | floor' out.json | xargs)"
}

@test "unused code and a new variable pass" {
	echo 'char unused[5000] = "x"; void never(void) { asm(".fill 4000, 1, 0x90"); }' >unused.c
	cc -O2 -pthread -DSLOWER=0 -o bench unused.c "$programs/changes.c"
	exits 0 gate --baseline base.json -- ./bench
}

@test "a rise within the limit passes and is saved" {
	build 16
	exits 0 gate --baseline base.json --max-increase 50 --save new.json -- ./bench
	same 300000 "$(jq -s 'map(.benchmarks.default.functions.bench |
			      ."vectorised (changes.c)".instructions) | .[1] - .[0]' base.json new.json)"
}

# stat also counts the end of the exec, and stops counting before the exit is over.
@test "stat counts the same cycles" {
	build 0
	exits 0 vm --pmu intel-v5 --smp 4 --simulate -- perf-counter stat -x, -e cycles:u,cycles:k ./bench
	jq -e --argjson user "$(sed -n '1s/,.*//p' err)" --argjson kernel "$(sed -n '2s/,.*//p' err)" \
		'.benchmarks.default.totals | [$user / (.cycles - .kernel_cycles), $kernel / .kernel_cycles] |
		 min > 0.95 and max < 1.05' base.json
}

@test "a baseline of format 1 is checked by its instructions and kept whole" {
	cp "$BATS_TEST_DIRNAME/testdata/format-1.json" old.json
	tiny 1000
	exits 0 gate --baseline old.json --max-increase 0 -- ./tiny
	says err 'ok: instructions unchanged, at 2,004'
	says err 'save it again'
	tiny 1100
	exits 1 gate --baseline old.json -- ./tiny
	says err '200 more instructions'

	exits 0 gate --save old.json --name new -- ./tiny
	jq -e --slurpfile old "$BATS_TEST_DIRNAME/testdata/format-1.json" \
		'.gate == 2 and .benchmarks.default == $old[0].benchmarks.default' old.json
}

@test "the same in another place and environment" {
	mkdir -p one 'a/much longer/one'
	cc -O2 -pthread -o one/restless "$programs/restless.c"
	cp one/restless base.json 'a/much longer/one/'

	env -C one "$OUT/bin/perf-counter" gate --timeout 300 --save first.json -- ./restless >first
	cd 'a/much longer/one'
	umask 077
	ulimit -S -s 4000
	exits 0 env MORE=1 TZ=Asia/Tokyo XDG_CACHE_HOME=/dev/null "$OUT/bin/perf-counter" gate \
		--timeout 300 --save second.json -- ./restless < <(echo)
	cmp out ../../../first
	cmp second.json ../../../one/first.json

	exits 125 gate --baseline second.json --seed 1 --env MORE=1 -- ./restless
	says err 'seed: the baseline has "0", and this run "1"'
	says err '$MORE: the baseline has none, and this run "1"'
	[[ $(<out) != $(<../../../first) ]]
}

@test "named regions are checked by themselves" {
	cc -O2 -I"$OUT/include" -o marked "$programs/marked.c" "$OUT/lib/libperf_counter.a"
	echo 1000 50000 50000 >rounds
	exits 0 gate --save base.json -- ./marked

	echo 900000 50000 70000 >rounds
	exits 1 gate --baseline base.json --max-increase 5 --json out.json --markdown out.md -- ./marked
	same '[["first",0],["second | `one`",40000]]' \
		"$(jq -c '[.checks[] | select(.count == "instructions") | [.region, .now - .before]]' out.json)"
	same '[["second | `one`","cpu_time",5],["second | `one`","elapsed_time",5]]' \
		"$(jq -c '[.checks[] | select(.passed | not) |
			   [.region, .count, ((.now - .before) / 1000 | round)]]' out.json)"
	says out.md '| instructions in `` second \| `one` `` |'

	echo 1000 0 50000 >rounds
	exits 1 gate --baseline base.json --json out.json -- ./marked
	same 'first elapsed_time' \
		"$(jq -r '.checks[] | select(.now > 1e7 and (.passed | not)) | .region + " " + .count' out.json)"

	echo 1000 5000 0 >rounds
	exits 0 gate --baseline base.json -- ./marked
	says err 'the region second | `one` was removed'
	says err 'ok: CPU time in first fell'
}

@test "a command that fails saves nothing" {
	echo 'echo x >"$(mktemp)"; exit 7' >../script
	exits 7 gate --save base.json -- sh ../script
	says err 'keeps no temporary file, such as /tmp/tmp.'
	cmp base.json "$SCRATCH/base.json"
	exits 125 gate --baseline "$SCRATCH/base.json" --list <(echo false)
	says err 'the run failed with status 1'
	exits 127 gate --save new.json -- no-such-command
	same 'base.json err out' "$(find . -type f -printf '%P\n' | sort | xargs)"
}

@test "a run that lost a process for lack of memory is no pass" {
	exits 125 gate --memory 128 --save new.json -- \
		sh -c 'dd if=/dev/zero bs=200M count=1 | cat'
	says err 'with --memory'
	[[ ! -e new.json ]]
}

@test "what cannot be compared is refused" {
	local options message words

	build 0
	echo '{"version": 1, "counts": {"instructions:u": 5}}' >stat.json
	echo '<<<<<<< HEAD' >conflict.json
	jq '.gate = 3' base.json >newer.json
	jq 'del(.benchmarks.default.totals)' base.json >partial.json
	jq '.benchmarks.default.functions.bench.main.cycles = -1' base.json >negative.json
	while IFS='|' read -r options message; do
		read -ra words <<<"$options"
		exits 125 gate "${words[@]}"
		says err "$message"
	done <<-'EOF'
		./bench|give --save or --baseline
		--save new.json|give a command
		--save new.json --build make ./bench|need --against
		--compare base.json|needs two files
		--compare base.json base.json ./bench|runs nothing
		--save new.json --json out.json ./bench|need --baseline
		--save new.json --env UNSET_ true|UNSET_ is not set
		--save new.json --pmu host true|need an emulated PMU
		--save conflict.json ./bench|line 1: a merge has left a conflict
		--save stat.json ./bench|is a baseline of 'perf-counter stat'
		--baseline absent.json ./bench|No such file
		--baseline newer.json ./bench|needs a newer perf-counter
		--baseline partial.json ./bench|"totals" of the benchmark 'default'
		--baseline negative.json ./bench|"functions" of the benchmark 'default'
		--baseline base.json --max-increase lots ./bench|not a percentage
		--baseline base.json --max-increase cycles=1 ./bench|'cycles' is not cpu_time
		--baseline base.json --smp 1 ./bench|smp: the baseline has "4", and this run "1"
		--baseline base.json --name other ./bench|has no benchmark 'other'
		--baseline base.json --json base.json ./bench|is the baseline
		--baseline base.json /bin/true|the baseline has ["./bench"], and this run ["/bin/true"]
	EOF
}
