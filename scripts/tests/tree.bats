#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
#
# Linux's usual commands and configurations, in a whole tree with the series on it.

# shellcheck source=scripts/lib/series.sh
. "$BATS_TEST_DIRNAME/../lib/series.sh"
# shellcheck source=scripts/lib/test.bash
. "$TOP/scripts/lib/test.bash"

setup_file()
{
	apply_series "$SCRATCH"
	lock kernel-patched
	TREE=$TREES/patched
	rm -rf "$TREE"
	cp -al "$PRISTINE" "$TREE"
	mv "$REPO/.git" "$TREE"
	REPO=$TREE
	repo reset --quiet base
	repo am --quiet "$SCRATCH"/series/*.patch
	export TREE REPO
}

setup()
{
	cd "$TREE"
}

# kselftest wants a configuration in the tree, and the other tests want none.
teardown()
{
	rm -rf "$TREE"/{.config,include/config,include/generated,arch/x86/include/generated}
}

# objects PATTERN: of the C files that the series touches, those that match.
objects()
{
	repo diff --name-only base -- '*.c' ':!samples' ':!tools' |
		sed -nE "\\,$1,s/\\.c\$/.o/p"
}

# compiles PATTERN [BUT-NOT]: those objects, with the option on, and without a warning.
compiles()
{
	local objects

	kmake "$TREE" olddefconfig 2>/dev/null
	grep -qx CONFIG_PERF_COUNTERS=y "$OBJ/.config"
	mapfile -t objects < <(objects "$1" | grep -vE "${2:-^$}")
	silent kmake "$TREE" "${objects[@]}"
}

option()
{
	scripts/config --file "$OBJ/.config" "$@"
}

@test "defconfig" {
	OBJ=build-defconfig
	kmake "$TREE" x86_64_defconfig
	option --enable PERF_COUNTERS
	compiles perf_counter
}

@test "debian config" {
	OBJ=build-debian
	mkdir "$OBJ"
	xzcat /usr/src/linux-config-6.12/config.amd64_none_amd64.xz >"$OBJ/.config"
	# With FRED, all that we patch is built but the other unwinder. BTF needs a tool to link.
	option --enable PERF_COUNTERS --enable X86_FRED --enable VMHOST_FS --disable DEBUG_INFO_BTF
	compiles . unwind_frame
}

@test "i386 with one cpu" {
	OBJ=build-i386
	kmake "$TREE" tinyconfig >/dev/null 2>&1
	option --enable X86_UP_APIC --enable PERF_COUNTERS
	# There is no tracing here, and there are no cgroups.
	compiles perf_counter 'tracepoint|cgroup|cpu_copies|task/shared'
}

# The option is not offered, no system call is missed, and the hooks vanish.
@test "arm64 is unaffected" {
	local arm64=(ARCH=arm64 CC=clang CROSS_COMPILE=aarch64-linux-gnu-) objects

	OBJ=build-arm64
	kmake "$TREE" "${arm64[@]}" defconfig
	option --enable PERF_COUNTERS --enable FTRACE --enable ENABLE_DEFAULT_TRACERS
	kmake "$TREE" "${arm64[@]}" olddefconfig
	same undef "$(option --state PERF_COUNTERS)"

	mapfile -t objects < <(objects '^(fs|kernel|mm)/' |
		grep -vE 'perf_counter|watchdog|sys_ni|vmhost/|entry/')
	silent kmake "$TREE" "${arm64[@]}" "${objects[@]}"
	env -C "$OBJ" aarch64-linux-gnu-nm "${objects[@]}" >"$SCRATCH/symbols"
	silent sed -n /perf_counter/p "$SCRATCH/symbols"
}

@test "the option has help" {
	OBJ=build-help
	kmake "$TREE" x86_64_defconfig
	option --undefine PERF_COUNTERS
	kmake "$TREE" helpnewconfig | sed -n '/^CONFIG_PERF_COUNTERS:/,/^Symbol: /p' >"$SCRATCH/help"
	(($(wc -w <"$SCRATCH/help") > 30))
}

@test "headers install" {
	local bits

	OBJ=build-headers
	silent kmake "$TREE" headers_install INSTALL_HDR_PATH="$SCRATCH/usr"
	for bits in 32 64; do
		gcc -m$bits -I"$SCRATCH/usr/include" -Wall -Werror -fsyntax-only -xc - <<-END
		#include <asm/unistd.h>
		#include <linux/perf_counter.h>
		#include <linux/perf_event.h>
		_Static_assert(__NR_perf_counter_open == 390, "the system call");
		struct perf_counter_hw_event event;
		END
	done
}

@test "htmldocs" {
	OBJ=build-docs
	# Linux's helpers take the first python3, and only Debian's has their modules.
	PATH=/usr/bin:$PATH kmake "$TREE" htmldocs SPHINXDIRS=perf_counter 2>&1 | tee "$SCRATCH/docs"
	same 0 "$(grep -ciE '(warning|error):' "$SCRATCH/docs")"
	grep -q perf_counter_open "$OBJ/Documentation/output/perf_counter/abi.html"
}

@test "the tool and the samples" {
	make -s -j"$JOBS" -C tools/perf/counter
	tools/perf/counter/perf-counter --version
	make -s -C tools perf-counter_install DESTDIR="$SCRATCH/root" PREFIX=/usr
	"$SCRATCH/root/usr/bin/perf-counter" --version
	make -s -j"$JOBS" -C samples/perf_counter
	# The products are ignored, and no source is. Debian's tree ignores everything.
	sed -i 's,^/\*$,!.gitignore,' .gitignore
	silent repo ls-files --others --exclude-standard tools/{perf/counter,lib/perf_counter} \
		samples/perf_counter
	silent repo ls-files --cached --ignored --exclude-standard
}

# Built on the host, since the guest would take long. A few tests are enough.
@test "kselftest" {
	make -s tinyconfig >/dev/null 2>&1
	make -s -j"$JOBS" kselftest-all TARGETS=perf_counter
	THOROUGH=1 T='^(open|count)\.' perf-counter-vm --smp 2 --timeout 3000 -- \
		make -s kselftest TARGETS=perf_counter >"$SCRATCH/kselftest"
	grep -Eq '^# ok [0-9]+ count\.' "$SCRATCH/kselftest"
	grep -Eq '^ok [0-9]+ selftests: perf_counter: count_test_32$' "$SCRATCH/kselftest"
	silent sed -En '/^(# )?not ok|SKIP/p' "$SCRATCH/kselftest"
}
