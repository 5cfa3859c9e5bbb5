#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
#
# The manual's commands, taken from its pages and run on the host as a user would, with
# out/ for the installation. Each loop of the samples has one branch in a turn.

# shellcheck source=scripts/lib/test.bash
. "$BATS_TEST_DIRNAME/../../../../scripts/lib/test.bash"

export PKG_CONFIG_PATH=$OUT/lib/pkgconfig CMAKE_PREFIX_PATH=$OUT PYTHONDONTWRITEBYTECODE=1
export PATH=$OUT/bin:/usr/bin:/bin:$PATH
unset LD_LIBRARY_PATH

setup()
{
	cp "$TOP"/samples/perf_counter/{*.c,*.cc,*.py,CMakeLists.txt} "$BATS_TEST_TMPDIR"
	cd "$BATS_TEST_TMPDIR" || return
}

# follow PAGE TITLE: run the commands of that section. What they print becomes $said.
follow()
{
	local commands

	commands=$(awk -v title="$2" '
		/^===+$/ && above != "" { inside = above == title }
		inside && sub(/^  \$ /, "") { print }
		{ above = $0 }' "$TOP/Documentation/perf_counter/$1.rst")
	[[ $commands ]] || die "$1.rst has no commands under '$2'"
	said=$(bash -ec "$commands" 2>&1 </dev/null) || die "$commands failed: $said"
}

says()
{
	[[ $said =~ $1 ]] || die "wanted /$1/ in: $said"
}

@test "C" {
	follow counting Counting
	says ' 10000[0-9]{2} branches:u.* 0 page-faults'
}

@test "named regions, and prctl" {
	follow counting 'Named regions'
	says "'large', 1 call:. +1,000,000 +branches:u.*'small', 10 calls:. +10,000 +branches:u"
	follow counting 'Marking with prctl'
	says ' 1,000,0[0-9]{2} +branches:u'
}

@test "C++, CMake and Google Benchmark" {
	follow library 'C++ and CMake'
	says $'\n100[0-9]{4} branches:u'
	says 'spin/1000 .* branches:u=(1\.0[0-9]*k|10[.0-9]+) .*spin/100000 .* branches:u=100[.0-9]*k '
}

@test "Python" {
	PYTHONPATH=$OUT/lib/python follow library Python
	says '^[1-9][0-9]{6,7} instructions, through perf_counter$'
}
