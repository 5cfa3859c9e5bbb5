#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
#
# A cgroup from C++ and from Python. Each counts the tenant, which it starts, in a guest.

# shellcheck source=scripts/lib/test.bash
. "$BATS_TEST_DIRNAME/../../../../scripts/lib/test.bash"

# counts COMMAND...: it is given a shell command that runs 2 million instructions in "web".
counts()
{
	# shellcheck disable=SC2016 # for that shell
	said=$(perf-counter-vm -- sh -c 'mkdir /sys/fs/cgroup/web && "$@"' - "$@" \
	       "'$OUT/tests/counter/tenant' /sys/fs/cgroup/web 1000000")
	between 2000000 2003000 "${said%% *}"
	[[ $said == *" there is no cgroup 'nowhere'"* ]]
}

@test "C++" {
	cd "$BATS_TEST_TMPDIR"
	c++ -std=c++11 -pedantic -Wall -Werror -I"$OUT/include" -x c++ - -x none \
		"$OUT/lib/libperf_counter.a" <<-'EOF'
		#include <cstdio>
		#include <cstdlib>
		#include <perf_counter/perf_counter.hpp>
		int main(int, char **argv) try {
			auto web = perf_counter::group::of_cgroup("instructions:u", "web");
			perf_counter::counts counts;
			{
				perf_counter::region region(web, counts);
				std::system(argv[1]);
			}
			std::printf("%llu ", (unsigned long long)counts[0]);
			perf_counter::group::of_cgroup("cs", "nowhere");
		} catch (const perf_counter::error &error) {
			std::puts(error.what());
		}
	EOF
	counts ./a.out
}

@test "Python" {
	export PYTHONPATH=$OUT/lib/python PYTHONDONTWRITEBYTECODE=1
	counts /usr/bin/python3 -c 'if True:
		import os, pathlib, sys, perf_counter
		with perf_counter.count("instructions:u", cgroup=pathlib.Path("/web")) as c:
			os.system(sys.argv[1])
		try:
			perf_counter.count("cs", cgroup="nowhere").__enter__()
		except perf_counter.Error as error:
			print(c["instructions:u"], error)'
}
