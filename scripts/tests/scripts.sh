#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# The scripts that everything else trusts: the judge of tests, the cache, lint.

# shellcheck source=scripts/lib/linux.sh
. "$(dirname "$0")/../lib/linux.sh"
# shellcheck source=scripts/lib/tap.sh
. "$TOP/scripts/lib/tap.sh"

# verdict SCRIPT [DEADLINE]: what run-tests makes of a program that runs SCRIPT.
verdict()
{
	local status=0

	printf '#!/bin/sh\n%s\n' "$1" >"$SCRATCH/program"
	chmod +x "$SCRATCH/program"
	echo "deadline=${2:-100}; host job $SCRATCH/program" >"$SCRATCH/plan"
	T='' LOGS=$SCRATCH/logs "$TOP/scripts/run-tests" "$SCRATCH/plan" >"$SCRATCH/run" || status=$?
	echo "$(tail -n 1 "$SCRATCH/run"): $status"
}

test_passes_are_counted()
{
	same '2 passed, 0 failed: 0' "$(verdict 'echo 1..2; echo ok 1; echo ok 2')"
}

test_a_failure_fails_the_run()
{
	same '1 passed, 1 failed: 1' "$(verdict 'echo 1..2; echo ok 1; echo not ok 2')"
}

test_a_skip_is_not_a_pass()
{
	same '0 passed, 1 failed: 1' "$(verdict 'echo 1..1; echo "ok 1 # SKIP"')"
	same '0 passed, 1 failed: 1' "$(verdict 'echo "1..0 # skip"')"
}

test_an_early_end_is_a_failure()
{
	same '1 passed, 1 failed: 1' "$(verdict 'echo 1..2; echo ok 1')"
	same '1 passed, 1 failed: 1' "$(verdict 'echo 1..1; echo ok 1; kill -9 $$')"
	same '0 passed, 1 failed: 1' "$(verdict true)"
}

test_a_timeout_is_a_failure()
{
	same '0 passed, 1 failed: 1' "$(verdict 'echo 1..1; sleep 100' 1)"
	grep -q 'timed out' "$SCRATCH/run"
}

test_a_run_of_no_tests_fails()
{
	same '0 passed, 0 failed: 1' "$(verdict 'echo 1..0')"
}

test_a_bad_pattern_is_refused()
{
	T='(' refuses 'not a regular expression' "$TOP/scripts/run-tests" /dev/null
}

test_a_work_tree_follows_content_alone()
{
	local PRISTINE=$SCRATCH/pristine tree=$SCRATCH/tree overlay=$SCRATCH/overlay

	mkdir "$PRISTINE" "$overlay"
	echo theirs >"$PRISTINE/edited"
	echo ours | tee "$overlay"/{edited,dropped,kept,backdated} >/dev/null
	sync_tree "$tree" "$overlay"
	same 'ours theirs' "$(cat "$tree/edited") $(cat "$PRISTINE/edited")"

	touch -d 2001-01-01 "$tree"/{kept,backdated}
	rm "$overlay"/{edited,dropped}
	echo OURS >"$overlay/backdated"
	touch -d 2000-01-01 "$overlay/backdated"
	sync_tree "$tree" "$overlay"
	same 'theirs OURS' "$(cat "$tree/edited") $(cat "$tree/backdated")"
	[[ ! -e $tree/dropped && $tree/backdated -nt $tree/kept ]]
	same 2001 "$(date -r "$tree/kept" +%Y)"
}

test_ccache_keeps_no_stale_image()
{
	local CACHE=$SCRATCH/cache tree=$SCRATCH/incbin image

	mkdir "$tree"
	echo '.incbin "image"' >"$tree/wrap.S"
	# shellcheck disable=SC2016 # for make
	echo 'wrap.o: wrap.S; $(CC) -Wp,-MMD,wrap.d -c -o $@ $<' >"$tree/Makefile"
	touch -d 2001-01-01 "$tree/wrap.S"
	for image in old-kernel new-kernel; do
		echo $image >"$tree/image"
		kmake "$tree" --always-make
		grep -q $image "$tree/wrap.o"
	done
}

test_other_sources_are_refused()
{
	mkdir "$SCRATCH/old"
	printf 'VERSION = 6\nPATCHLEVEL = 1\n' >"$SCRATCH/old/Makefile"
	export PERF_COUNTER_CACHE=$SCRATCH/cache
	KERNEL_SRC=$SCRATCH/old refuses 'not the source of Linux 6.12' "$TOP/scripts/build-kernel"
	KERNEL_SRC=$SCRATCH/none refuses 'is missing' "$TOP/scripts/build-kernel"
}

test_lint_notices_a_change()
{
	local copy=$SCRATCH/copy

	mkdir -p "$copy"/{scripts,kernel}
	cp -r "$TOP"/scripts/{lint,lib} "$copy/scripts"
	cd "$copy"
	printf '// SPDX-License-Identifier: GPL-2.0\nstatic int fine;\n' >kernel/a.c
	scripts/lint kernel
	echo 'static int  *bad ;' >>kernel/a.c
	refuses 'kernel/a.c:3' scripts/lint kernel
	# shellcheck disable=SC2016 # the mistake is on purpose
	printf '#!/bin/sh\necho $1\n' >b.sh
	refuses 'no SPDX line' scripts/lint b.sh
	refuses SC2086 scripts/lint b.sh
}

run_tests
