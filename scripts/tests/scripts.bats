#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
#
# The scripts that everything else trusts: the judge of tests, the cache, lint.

# shellcheck source=scripts/lib/linux.sh
. "$BATS_TEST_DIRNAME/../lib/linux.sh"
# shellcheck source=scripts/lib/test.bash
. "$TOP/scripts/lib/test.bash"

# verdict SCRIPT [PLAN]: what run-tests makes of a program that runs SCRIPT.
verdict()
{
	local status=0

	printf '#!/bin/sh\n%s\n' "$1" >"$SCRATCH/program"
	chmod +x "$SCRATCH/program"
	printf '%s\n' "${2-}" "host job $SCRATCH/program" every_test_ran >"$SCRATCH/plan"
	T='' LOGS=$SCRATCH/logs "$TOP/scripts/run-tests" "$SCRATCH/plan" >"$SCRATCH/run" || status=$?
	echo "$(tail -n 1 "$SCRATCH/run"): $status"
}

@test "passes are counted" {
	same '2 passed, 0 failed: 0' "$(verdict 'echo 1..2; echo ok 1; echo ok 2')"
}

@test "a failure fails the run" {
	same '1 passed, 1 failed: 1' "$(verdict 'echo 1..2; echo ok 1; echo not ok 2')"
}

@test "a skip is not a pass" {
	same '0 passed, 1 failed: 1' "$(verdict 'echo 1..1; echo "ok 1 # SKIP"')"
	same '0 passed, 1 failed: 1' "$(verdict 'echo "1..0 # skip"')"
}

@test "a test must find a machine that is fit for it" {
	local unfit='echo 1..1; echo "ok 1 rare # SKIP needs has_pmu()"'

	printf '#!/bin/sh\necho 1..1; echo ok 1 rare\n' >"$SCRATCH/fit"
	chmod +x "$SCRATCH/fit"
	same '0 passed, 1 failed: 1' "$(verdict "$unfit")"
	grep -q 'rare ran on no machine' "$SCRATCH/run"
	same '1 passed, 0 failed: 0' "$(verdict "$unfit" "host other $SCRATCH/fit")"
}

@test "an early end is a failure" {
	same '1 passed, 1 failed: 1' "$(verdict 'echo 1..2; echo ok 1')"
	same '1 passed, 1 failed: 1' "$(verdict 'echo 1..1; echo ok 1; kill -9 $$')"
	same '0 passed, 1 failed: 1' "$(verdict true)"
}

@test "a timeout is a failure" {
	same '0 passed, 1 failed: 1' "$(verdict 'echo 1..1; sleep 100' deadline=1)"
	grep -q 'timed out' "$SCRATCH/run"
}

@test "a run of no tests fails" {
	same '0 passed, 0 failed: 1' "$(verdict 'echo 1..0')"
}

@test "a bad pattern is refused" {
	T='(' refuses 'not a regular expression' "$TOP/scripts/run-tests" /dev/null
}

@test "a work tree follows content alone" {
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

@test "ccache keeps no stale image" {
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

@test "other sources are refused" {
	mkdir "$SCRATCH/old"
	printf 'VERSION = 6\nPATCHLEVEL = 1\n' >"$SCRATCH/old/Makefile"
	export PERF_COUNTER_CACHE=$SCRATCH/cache
	KERNEL_SRC=$SCRATCH/old refuses 'not the source of Linux 6.12' "$TOP/scripts/build-kernel"
	KERNEL_SRC=$SCRATCH/none refuses 'is missing' "$TOP/scripts/build-kernel"
}

@test "lint notices a change" {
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
