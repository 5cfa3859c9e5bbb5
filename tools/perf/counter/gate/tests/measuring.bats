#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
#
# What the gate makes of a run: its regions, the names of its functions, and the clock.

# shellcheck source=tools/perf/counter/gate/tests/suites.bash
. "$BATS_TEST_DIRNAME/suites.bash"

setup_file()
{
	local source

	cd "$SCRATCH" || return
	for source in "$BATS_TEST_DIRNAME"/{programs/shapes.c,../../tests/family.c}; do
		cc -O2 -D_GNU_SOURCE -pthread -I"$OUT/include" -o "$(basename "$source" .c)" \
			"$source" "$OUT/lib/libperf_counter.a"
	done
}

setup()
{
	enter
	cp "$SCRATCH"/{shapes,family} .
	echo 1 >units
}

# compare STATUS UNITS COMMAND...: hold so many units against one.
compare()
{
	exits 0 gate --save base.json -- "${@:3}"
	echo "$2" >units
	exits "$1" gate --baseline base.json --json out.json -- "${@:3}"
}

# totals MEASURE: "REGION AMOUNT" for each region in out.json, over all of its calls
totals()
{
	jq -r --arg measure "$1" '(.regions | map({ (.region): .calls_now }) | add) as $calls |
		.checks[] | select(.region and .count == $measure) |
		"\(.region) \(.now * $calls[.region] | round)"' out.json
}

@test "work counts once in a region, in any number of threads" {
	local name units count

	compare 0 1 ./family teams 300
	totals instructions >counts
	same 'nested overlap pool team' "$(cut -d' ' -f1 counts | xargs)"
	while read -r name units count; do
		echo "$name"
		between $((units * 200000)) $((units * 220000)) "$count"
	done <counts
}

@test "a library beside the project is not the user's, whatever its directory is called" {
	mkdir project project-lib
	cd project
	cc -shared -fPIC -o ../project-lib/libspin.so -x c - <<-'EOF'
		static void inner(void) { for (volatile int i = 0; i < 1000000; i++); }
		void spin(void) { inner(); }
	EOF
	cc -o bench -x c - -x none "${PWD}-lib/libspin.so" <<<'void spin(void); int main() { spin(); }'
	exits 0 gate --save base.json -- ./bench
	same main "$(jq -r '.benchmarks.default.functions."libspin.so".inner.callers.bench | keys[]' base.json)"
}

@test "a region has its own caches, functions and callers" {
	compare 1 40 ./shapes neighbours
	same 100 "$(percent second cpu_time)"
	same 'library libc.so.6' "$(jq -r '.functions[0] | .region + " " + .file' out.json)"
	says err clear_more
	[[ $(<err) != *clear_little* ]]
}

@test "compiled code has its name, and a file loses its hash" {
	mv shapes shapes-0123456789abcdef
	compare 1 9 ./shapes-0123456789abcdef compile
	same '["compiled loop",800000]' \
		"$(jq -c '.functions[0] | [.function, .change.instructions]' out.json)"
	says base.json '"shapes"'
}

@test "a command that fills a fixed time cannot be judged" {
	compare 125 2 ./shapes fill
	says err 'depends on the clock'
	same 'ran ran' "$(xargs <runs)"
}

@test "a command that only reads the clock is judged" {
	compare 1 2 ./shapes watch
}

# A lap of spin() is two instructions, and one cycle at 4 GHz. In seconds, that prints as 0.000.
@test "a harness's benchmark is a region, without its set-up" {
	local command=(./bench --benchmark_filter=changing --benchmark_min_time=0.002
		       --benchmark_time_unit=s)

	c++ -O2 -o bench "$suites/google.cc" -lbenchmark -pthread
	echo 4000 >laps
	exits 0 gate --save base.json -- "${command[@]}"
	echo 8000 >laps
	exits 1 gate --baseline base.json --json out.json -- "${command[@]}"
	between 2000 2020 "$(jq '.checks[] | select(.count == "elapsed_time").now | round' out.json)"
	between 16000 16050 "$(jq '.checks[] | select(.count == "instructions").now | round' out.json)"
	jq -r '.functions[0].function' out.json >first
	says first spin
}

@test "figures are read in each harness's words" {
	cat >report <<-'EOF'
		Benchmark        Time       CPU   Iterations
		pair<int, 2>  0.250 ms  0.250 ms   40 items=3/s
		pair<int, 2>_mean  0.250 ms  0.250 ms   2
		BenchmarkTalks-4   hello
		      30      12.50 ns/op
		Benchmarking a b/1: Collecting 10 samples in estimated 5.0 s (1.5M iterations)
		Benchmarking a b/1: Analyzing
		a b/1
		        time:   [1.0000 µs 2.0000 µs 3.0000 µs]
		Name (time in ms)   Mean   OPS (Kops/s)   Rounds  Iterations
		test[a b]    1,002.5000 (1.0)   0.1 (1.0)   5   2
		test[a b]    3.0000 (3.0)   0.1 (1.0)   7   1
	EOF
	compare 0 1 sh -c 'head -n 99 report | cat'
	totals elapsed_time >got
	diff - got <<-'EOF'
		BenchmarkTalks-4 375
		a b/1 3000000000
		pair<int, 2> 10000000
		test[a b] 10025000000
		test[a b] #2 21000000
	EOF
}

@test "owners, drafts and a path within an argument do not show" {
	local inner=.$PWD/file

	mkdir -p list "${inner%/*}"
	touch list/{file,.base.json.perf-counter-draft} "$inner"
	((EUID)) || chown 1000:1000 list/file
	exits 0 gate --save base.json -- sh -c 'pwd; stat -c %u:%g list/file; ls -A list' "$inner"
	same '/dev/cwd/_/_/_/_ 0:0 file' "$(xargs <out)"
}
