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

# finds VERSION...: whether CMake takes this release for each, as 0 or 1.
finds()
{
	local project=$BATS_TEST_TMPDIR asked

	{
		echo 'cmake_minimum_required(VERSION 3.19)'
		echo 'project(x NONE)'
		for asked; do
			echo "find_package(perf_counter $asked QUIET PATHS \"$OUT\" NO_DEFAULT_PATH)"
			echo "message(found=\${perf_counter_FOUND})"
		done
	} >"$project/CMakeLists.txt"
	cmake -S "$project" -B "$project/build" 2>&1 | sed -n 's/^found=//p' | xargs
}

@test "CMake holds to versions and ranges" {
	local ours

	ours=$(pkg-config --modversion libperf_counter)
	same '1 1 1 1 1 1' "$(finds '' 1.0 "$ours EXACT" "1.0...$ours" '0.9...<2' "$ours...3")"
	same '0 0 0 0 0 0' "$(finds 0.9 1.999 '1.0 EXACT' "1.0...<$ours" 1.0...1.1 1.999...2)"
}

# copy_sources DIR: only what pip needs, which builds in the tree that it is given.
copy_sources()
{
	mkdir "$1"
	our_files tools/lib/perf_counter include/uapi | rsync --files-from=- "$TOP" "$1"
}

# pip COMMAND ARG...: with nothing fetched.
pip()
{
	CFLAGS=-O0 /usr/bin/python3 -m pip "$1" -q --no-index --no-cache-dir "${@:2}"
}

# installs WHAT: the module then works, with a library of its own.
installs()
{
	local version

	version=$(pkg-config --modversion libperf_counter)
	pip install --target site "$1"
	[[ -d site/perf_counter-$version.dist-info && ! -L site/perf_counter/libperf_counter.so.1 ]]
	refuses "perf_counter.Error: no event is called 'cylces'" env PYTHONPATH=site \
		/usr/bin/python3 -c 'import perf_counter; perf_counter.count("cylces").__enter__()'
}

@test "pip installs from a git URL, with clang and a warning" {
	cd "$BATS_TEST_TMPDIR"
	copy_sources repo
	echo '#warning from a later compiler' >>repo/tools/lib/perf_counter/version.c
	git -C repo init -q
	git -C repo add .
	git -C repo -c user.name=a -c user.email=a@b commit -qm all
	unset WERROR
	CC=clang installs "git+file://$PWD/repo#subdirectory=tools/lib/perf_counter/python"
	refuses 'from a later compiler' make -C repo/tools/lib/perf_counter WERROR=1 ./version.o
}

@test "pip installs a wheel that was made from the sdist alone" {
	cd "$BATS_TEST_TMPDIR"
	copy_sources tree
	PIP_NO_INDEX=1 /usr/bin/python3 -m build --sdist --outdir . tree/tools/lib/perf_counter/python
	rm -r tree
	pip wheel ./*.tar.gz
	installs ./*-py3-none-linux_x86_64.whl
}
