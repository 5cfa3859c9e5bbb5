#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
#
# The commands of vm.rst and ci.rst, as they stand there.

# shellcheck source=vm/tests/launcher.bash
. "$BATS_TEST_DIRNAME/launcher.bash"

# follow PAGE: run what follows each "$ ", and stop at the first to fail.
follow()
{
	awk 'more || sub(/^ +\$ /, "") { print; more = /\\$/ }' \
		"$TOP/Documentation/perf_counter/$1" >commands
	PATH=$OUT/bin:$PATH SHELL=/bin/sh exits 0 timeout 900 bash -e -o pipefail commands </dev/null
}

setup()
{
	enter
}

@test "vm" {
	echo text | tee notes.txt >input
	ln -s /bin/cat my-benchmark
	follow vm.rst
	same 'text text text' "$({ zcat notes.txt.gz notes.gz; cat log; } | xargs)"
	says err instructions:u
}

@test "ci" {
	ln -s /bin/true bench
	echo ./bench >benchmarks.txt
	git init -q -b main
	git add bench
	git -c user.name=Test -c user.email=test@example.com commit -qm first
	follow ci.rst
	says err 'ok: CPU time unchanged'
	says err 'ok: instructions:u is unchanged'
	says gate.md passed
}
