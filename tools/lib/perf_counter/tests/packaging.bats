#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
#
# The library as it is installed. This runs on the host.

# shellcheck source=scripts/lib/test.bash
. "$BATS_TEST_DIRNAME/../../../../scripts/lib/test.bash"

library=$OUT/lib/libperf_counter.so
export PKG_CONFIG_PATH=$OUT/lib/pkgconfig

# build COMPILER OPTION...: a program that uses the header's macro and inline function.
build()
{
	# shellcheck disable=SC2046 # pkg-config gives several words
	"$@" -Wall -Wextra -Werror -Wshadow -pedantic -o "$SCRATCH/program" - \
		$(pkg-config --cflags --libs libperf_counter) <<-EOF
		#include <stdint.h>
		#include <stdio.h>
		#include <perf_counter/perf_counter.h>
		int main(void)
		{
			struct perf_counter_error error;
			struct perf_counter_region region;
			struct perf_counter_group *group = perf_counter_group_open("cylces", &error);
			uint64_t standard;
			__u64 count;

			if (!group)
				return puts(error.message) < 0;
			perf_counter_region_begin(&region, group);
			return perf_counter_read(group, &count) + perf_counter_read(group, &standard);
		}
	EOF
	[[ $("$SCRATCH/program") == *"nearest is 'cycles'"* ]]
}

@test "from c" {
	build clang -x c -std=c11
	build gcc -x c -std=c99 -O2
	readelf -d "$SCRATCH/program" | grep -qF '[libperf_counter.so.1]'
}

@test "from cxx" {
	build g++ -x c++ -std=c++11 -O2
	build clang++ -x c++ -std=c++11 -include perf_counter/perf_counter.hpp
}

@test "exports are the declared functions with versions" {
	local declared

	declared=$(sed -nE '/^typedef/d; /^static/{N; /[ *]__perf_counter/d; s/.*\n//}
		s/^[a-z_].*[ *](_*perf_counter_[a-z_]+)\(.*/\1/p' \
		"$OUT"/include/perf_counter/*.h | sort -u)
	same "$declared" "$(nm -D --defined-only "$library" |
		sed -n 's/.* T \(.*\)@@LIBPERF_COUNTER_[0-9.]*$/\1/p' | sort)"
}

@test "never prints or exits" {
	nm -D --undefined-only "$library" >"$SCRATCH/imports"
	silent sed -En '/ _*(exit|abort|assert_fail|v?[fd]?printf(_chk)?|f?puts|f?write|perror|errx?)@/p' \
		"$SCRATCH/imports"
}

# The hash is that of the 31 names of release 1.0.0, sorted.
@test "the first version node is as it was released" {
	same 159fd29349b18175 "$(nm -D --defined-only "$library" |
		sed -n 's/.* T \(.*\)@@LIBPERF_COUNTER_1\.0$/\1/p' | sort | digest)"
}

@test "pip installs the module with a library of its own" {
	/usr/bin/python3 -m pip install -q --no-index --no-cache-dir --target "$SCRATCH/site" \
		"$TOP/tools/lib/perf_counter/python"
	[[ ! -L $SCRATCH/site/perf_counter/libperf_counter.so.1 ]]
	refuses "perf_counter.Error: no event is called 'cylces'" env PYTHONPATH="$SCRATCH/site" \
		/usr/bin/python3 -c 'import perf_counter; perf_counter.count("cylces").__enter__()'
}
