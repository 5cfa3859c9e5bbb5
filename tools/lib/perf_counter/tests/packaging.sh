#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# The library as it is installed. This runs on the host.

# shellcheck source=scripts/lib/tap.sh
. "$(dirname "$0")/../../../../scripts/lib/tap.sh"

library=$OUT/lib/libperf_counter.so
export PKG_CONFIG_PATH=$OUT/lib/pkgconfig LD_LIBRARY_PATH=$OUT/lib

# build COMPILER OPTION...: a program that uses the header's macro and inline function.
build()
{
	# shellcheck disable=SC2046 # pkg-config gives several words
	"$@" -Wall -Wextra -Werror -Wshadow -o "$SCRATCH/program" - -x none \
		$(pkg-config --cflags --libs libperf_counter) <<-EOF
		#include <stdio.h>
		#include <perf_counter/perf_counter.h>
		int main(void)
		{
			struct perf_counter_error error;
			struct perf_counter_region region;
			struct perf_counter_group *group = perf_counter_group_open("cylces", &error);
			__u64 count;

			if (!group)
				return puts(error.message) < 0;
			perf_counter_region_begin(&region, group);
			return perf_counter_read(group, &count);
		}
	EOF
	[[ $("$SCRATCH/program") == *"nearest is 'cycles'"* ]]
}

test_from_c()
{
	build gcc -x c -std=c11 -pedantic
	readelf -d "$SCRATCH/program" | grep -qF '[libperf_counter.so.1]'
}

test_from_cxx()
{
	build g++ -x c++ -std=c++11 -O2
}

test_exports_are_the_declared_functions_with_versions()
{
	local declared

	declared=$(sed -nE '/^typedef/d; /^static/{N;d}; s/^[a-z_].*[ *](_*perf_counter_[a-z_]+)\(.*/\1/p' \
		"$OUT"/include/perf_counter/*.h | grep -vx perf_counter_read | sort)
	same "$declared" "$(nm -D --defined-only "$library" |
		sed -n 's/.* T \(.*\)@@LIBPERF_COUNTER_[0-9.]*$/\1/p' | sort)"
}

test_never_prints_or_exits()
{
	same '' "$(nm -D --undefined-only "$library" |
		grep -E ' _*(exit|abort|assert_fail|v?[fd]?printf(_chk)?|f?puts|f?write|perror|errx?)@')"
}

run_tests
