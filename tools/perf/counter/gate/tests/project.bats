#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# shellcheck disable=SC2016 # the build's shell expands these
#
# The gate in a project: revisions, lists, and a baseline that is committed.

# shellcheck source=tools/perf/counter/gate/tests/common.bash
. "$BATS_TEST_DIRNAME/common.bash"

build='cc -O1 -o bench bench.c'

git()
{
	command git -c user.name=Test -c user.email=test@example.com -c protocol.file.allow=always \
		-c init.defaultBranch=main "$@"
}

# Each function takes two instructions a turn, and what it prints depends on both.
setup()
{
	enter
	git init -q
	printf '%s\n' /out /err /out.json >.git/info/exclude
	cat >bench.c <<-'EOF'
		#include <stdio.h>
		#define SPIN(turns) { long left = turns; asm volatile("1: dec %0; jnz 1b" : "+r"(left)); return turns; }
		__attribute__((noipa)) long first(void) SPIN(1000000)

		__attribute__((noipa)) long second(void) SPIN(2000000)

		int main(void) { return printf("%ld\n", first() * second()) < 0; }
	EOF
	git add bench.c
	git commit -qm first
}

changed_instructions()
{
	jq -r '.functions[0] | "\(.function) \(.change.instructions)"' out.json
}

@test "a revision is built aside, and the checkout stays as it is" {
	local before

	$build
	sed -i 's/(2000000)/(3000000)/' bench.c
	touch out err
	before=$(find . ! -name out ! -name err -printf '%p %s %T@\n')
	mkdir ../aside
	TMPDIR=$PWD/../aside exits 1 gate --against HEAD --build "[ -e bench ] || $build" \
		--json ../out.json -- ./bench
	same "$before" "$(find . ! -name out ! -name err -printf '%p %s %T@\n')"
	rmdir ../aside
	same 'second 2000000' "$(cd .. && changed_instructions)"
}

@test "submodules, tags and shared files are in both copies, which count the same" {
	local library=$PWD

	enter
	git init -q
	git submodule -q add "$library" library
	git commit -qm first
	git tag v1
	git commit -qm second --allow-empty
	echo bench.c >name
	echo name >.git/info/exclude
	exits 0 gate --against v1 --share name --max-increase 0 --max-increase instructions=0 \
		--build 'git describe --tags && cc -O1 -o bench "library/$(cat name)"' -- ./bench
	same 4 "$(grep -c unchanged err)"
	same 'v1-1 v1' "$(grep -Eo '^v1(-1)?' err | xargs)"
}

@test "what would compare a build with itself is refused" {
	sed -i 's/(2000000)/(3000000)/' bench.c
	$build
	exits 125 gate --against HEAD --build "$build" -- "$PWD/bench"
	says err 'and not its copy'
	exits 125 gate --against HEAD --build "cc -o bench \"$PWD/bench.c\"" -- ./bench
	says err '--build names'
	exits 125 gate --against HEAD --build 'exit 1' -- ./bench
	says err 'the build of your files failed with status 1'
	exits 125 gate --against absent -- ./bench
	says err "has no commit 'absent'"
}

@test "Python's cache of the checkout's module is refused too" {
	echo 'x = 1' >module.py
	git add module.py
	git commit -qm module
	echo 'x = 2' >module.py
	/usr/bin/python3 -m compileall -q module.py
	exits 125 gate --against HEAD -- /usr/bin/python3 -IS -c \
		'import sys; sys.path.append(sys.argv[1]); import module' "$PWD"
	says err 'module.py, and not its copy'
}

@test "a revision's list has new and removed benchmarks" {
	printf '%s\n' true 'echo gone' >list
	git add list
	git commit -qm list
	printf '%s\n' true 'cat fresh' >list
	touch fresh
	exits 0 gate --against HEAD --list list --json out.json
	same 'true=unchanged,cat fresh=new,echo gone=removed' \
		"$(jq -r '[.benchmarks[] | "\(.benchmark)=\(.status)"] | join(",")' out.json)"
}

# on BRANCH EDIT: a pull request that saves the baseline again.
on()
{
	git checkout -qb "$1" main
	sed -i "$2" bench.c
	$build
	exits 0 gate --save base.json -- ./bench
	git commit -qam "$1"
}

@test "baselines merge, and their changes add up" {
	$build
	exits 0 gate --save base.json -- ./bench
	cp base.json ../first.json
	git add base.json
	git commit -qm baseline
	# The new functions come right before and after "second" in the file.
	on one 's/long first(void) SPIN(1000000)/long rest(void) SPIN(7000000)\
		__attribute__((noipa)) long third(void) SPIN(8000000)\
		__attribute__((noipa)) long first(void) { return rest() + third(); }/'
	on harmless '$a char unused[5000] = "x";'
	[[ $(git show --format= base.json) != *instructions* ]]
	exits 0 gate --baseline base.json --max-increase 0 -- ./bench
	on two 's/(2000000)/(100)/'
	exits 0 gate --baseline base.json --max-increase 0 --max-increase instructions=0 -- ./bench
	git merge -q --no-edit one

	exits 1 gate --compare ../first.json base.json --name default --json out.json
	# Two instructions for each of 14,000,000 more turns and 1,999,900 fewer, and a few digits.
	jq -e '.checks[0] | .now - .before - 24000200 | fabs < 200' out.json
	$build
	exits 0 gate --baseline base.json -- ./bench
}

@test "so do those of regions that fill a fixed time" {
	local build="cc -O1 -Iinclude -o bench bench.c libperf_counter.a"

	cp "$BATS_TEST_DIRNAME/programs/timed.c" bench.c
	ln -s "$OUT/include" "$OUT/lib/libperf_counter.a" .
	$build
	exits 0 gate --save base.json -- ./bench
	cp base.json ../timed.json
	git add bench.c base.json
	git commit -qm baseline
	on one 's/100000$/200000/'
	on two 's/20000$/50000/'
	git merge -q --no-edit one

	# Two instructions for each of 100,000 more turns, and in the second for 30,000 more.
	exits 1 gate --compare ../timed.json base.json --name default --json out.json
	same '200 260' "$(jq '.checks[] | select(.count == "instructions") |
			      (.now - .before) / 1000 | round' out.json | xargs)"
	$build
	exits 0 gate --baseline base.json -- ./bench
}

@test "lists and parallel saves share a file" {
	local runs=() run

	printf '%s\n' 'echo one' '--name "b c" --env A=1 -- echo two' >list
	for run in '--list list' '--name x true' '--name y true'; do
		# shellcheck disable=SC2086 # these are several words
		gate --save base.json $run >/dev/null 2>&1 3>&- &
		runs+=($!)
	done
	for run in "${runs[@]}"; do
		wait "$run"
	done
	same '["b c","echo one","x","y"]' "$(jq -c '.benchmarks | keys_unsorted' base.json)"

	printf '%s\n' 'echo one' 'echo three' >list
	exits 0 gate --baseline base.json --save base.json --list list --json out.json
	same 'one three' "$(sort out | xargs)"
	same 'unchanged new removed removed removed' "$(jq -r '.benchmarks[].status' out.json | xargs)"
	same '["echo one","echo three","x","y"]' "$(jq -c '.benchmarks | keys_unsorted' base.json)"
}

@test "a variable's value stays secret, and another library is named" {
	library()
	{
		cc -shared -o libone.so -x c - <<<"char text[] = \"$1\";"
	}

	library 1
	TOKEN=secret-one exits 0 gate --save base.json --env TOKEN --env LD_PRELOAD=./libone.so true
	cat err base.json >../seen
	TOKEN=secret-two exits 125 gate --baseline base.json --env TOKEN --env LD_PRELOAD=./libone.so \
		--json out.json true
	says err '$TOKEN: the baseline has a value that was passed on, and this run another'
	cat err out.json >>../seen
	exits 1 grep secret- ../seen

	library 2
	TOKEN=secret-one exits 0 gate --baseline base.json --env TOKEN --env LD_PRELOAD=./libone.so \
		--json out.json true
	same '["libone.so"]' "$(jq -c .libraries out.json)"
	says err "libone.so differs from the baseline's"
	jq -e '.benchmarks.default.libraries."libc.so.6"' base.json
}
