#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# shellcheck disable=SC2016 # backquotes are Markdown's, and the guest's shell expands the rest
#
# perf-counter gate, from the host.

# shellcheck source=vm/tests/launcher.bash
. "$BATS_TEST_DIRNAME/../../../../../vm/tests/launcher.bash"

programs=$BATS_TEST_DIRNAME/programs

gate()
{
	"$OUT/bin/perf-counter" gate --timeout 300 "$@" </dev/null
}

# build SLOWER
build()
{
	cc -O2 -DSLOWER="$1" -o bench "$programs/changes.c"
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

# A program with no C library, whose instructions can be counted by eye.
@test "totals are exact and one file holds many" {
	cc -nostdlib -static -x assembler -o tiny - <<-'EOF'
		.globl _start
		_start: mov $1000, %ecx
		1: dec %ecx; jnz 1b
		mov $60, %eax; xor %edi, %edi; syscall
	EOF
	exits 0 gate --save base.json --name "a \"tiny\" one" -- ./tiny
	same '2004 ["a \"tiny\" one","default"]' \
		"$(jq -c '.benchmarks | first(.[]).totals.instructions, keys_unsorted' base.json | xargs -d'\n')"
	same "$(jq .benchmarks.default "$SCRATCH/base.json")" "$(jq .benchmarks.default base.json)"
	same true "$(jq '.benchmarks.default | .totals.instructions ==
			([.functions[][].instructions] | add)' base.json)"
	grep -q '^ *"spin (changes.c)": {.*"instructions": 200001[,}]' base.json
}

@test "more instructions fail and are placed" {
	build 1
	exits 1 gate --baseline base.json --save base.json --json out.json --markdown out.md -- ./bench
	cmp base.json "$SCRATCH/base.json"
	says err 'FAILED: the count of instructions rose'
	says err 'spin (changes.c) in bench: +200,000 instructions'
	same 'false spin (changes.c) 200000 instructions' \
		"$(jq -r '.passed, (.functions[0] | .function, .change.instructions, .why[])' out.json | xargs)"
	grep -q '^| `spin (changes.c)` | `bench` | .* | +200,000 instructions |$' out.md
}

@test "more time fails with the same instructions" {
	build 14
	exits 1 gate --baseline base.json --json - -- ./bench
	says err 'ok: the count of instructions is unchanged'
	says err 'FAILED: the count of estimated cycles rose'
	same 'scattered ll_misses cleared rep_bytes erratic mispredictions' \
		"$(jq -r '.functions[:3][] | (.function | split(" ")[0]), .why[0]' out | xargs)"
}

@test "a rise within the limit passes and is saved" {
	build 16
	exits 0 gate --baseline base.json --max-increase 50 --save new.json -- ./bench
	same 300000 "$(jq -s 'map(.benchmarks.default.functions.bench |
			      ."vectorised (changes.c)".instructions) | .[1] - .[0]' base.json new.json)"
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
	echo 1000 5000 5000 >rounds
	exits 0 gate --save base.json -- ./marked

	echo 9000 5000 6000 >rounds
	exits 1 gate --baseline base.json --max-increase 5 --json out.json --markdown out.md -- ./marked
	same '[["first",0,true],["second | `one`",2000,false]]' \
		"$(jq -c '[.checks[] | select(.count == "instructions") |
			   [.region, .now - .before, .passed]]' out.json)"
	says out.md '| instructions in `` second \| `one` `` |'

	echo 1000 5000 0 >rounds
	exits 125 gate --baseline base.json -- ./marked
	says err "the baseline has the region 'second"
}

@test "a command that fails saves nothing" {
	echo 'echo x >"$(mktemp)"; exit 7' >../script
	exits 7 gate --save base.json -- sh ../script
	says err 'keeps no temporary file, such as /tmp/tmp.'
	cmp base.json "$SCRATCH/base.json"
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

	echo '{"version": 1, "counts": {"instructions:u": 5}}' >stat.json
	echo '<<<<<<< HEAD' >conflict.json
	jq '.gate = 2' base.json >newer.json
	jq 'del(.benchmarks.default.totals)' base.json >partial.json
	jq '.benchmarks.default.functions.bench.main.cycles = -1' base.json >negative.json
	while IFS='|' read -r options message; do
		read -ra words <<<"$options"
		exits 125 gate "${words[@]}"
		says err "$message"
	done <<-'EOF'
		./bench|give --save or --baseline
		--save new.json|give a command
		--save new.json --json out.json ./bench|need --baseline
		--save new.json --env UNSET_ true|UNSET_ is not set
		--save new.json --pmu host true|need an emulated PMU
		--save conflict.json ./bench|line 1
		--save stat.json ./bench|is a baseline of 'perf-counter stat'
		--baseline absent.json ./bench|No such file
		--baseline newer.json ./bench|needs a newer perf-counter
		--baseline partial.json ./bench|"totals" of the benchmark 'default'
		--baseline negative.json ./bench|"functions" of the benchmark 'default'
		--baseline base.json --max-increase lots ./bench|not a percentage
		--baseline base.json --name other ./bench|has no benchmark 'other'
		--baseline base.json --json base.json ./bench|is the baseline
		--baseline base.json /bin/true|the baseline has ["./bench"], and this run ["/bin/true"]
	EOF
}
