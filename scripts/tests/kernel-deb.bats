#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
#
# A kernel package, from a configuration that knows nothing of perf_counter. It
# is the guest's, so that it can boot there, and ccache has most of its objects.

# shellcheck source=scripts/lib/test.bash
. "$BATS_TEST_DIRNAME/../lib/test.bash"

@test "boots and counts" {
	local image release

	sed '/PERF_COUNTERS/d; /^CONFIG_LOCALVERSION=/d' "$OUT/kernel/default/.config" >"$SCRATCH/config"
	"$TOP/scripts/make-kernel-deb" "$SCRATCH" "$SCRATCH/config"
	apt-get --simulate install "$SCRATCH"/linux-*.deb
	dpkg-deb --extract "$SCRATCH"/linux-image-*.deb "$SCRATCH/root"

	image=$(echo "$SCRATCH"/root/boot/vmlinuz-*)
	release=$(perf-counter-vm --timeout 300 --kernel "$image" -- uname -r)
	same "${image##*/vmlinuz-}" "$release"
	[[ $release == *-perf-counter && -d $SCRATCH/root/lib/modules/$release ]]
	T='' perf-counter-vm --timeout 900 --smp 2 --kernel "$image" -- "$OUT/selftests/64/count_test"
}

@test "a bad configuration is refused" {
	refuses 'cannot read' "$TOP/scripts/make-kernel-deb" "$SCRATCH" "$SCRATCH/none"
	echo CONFIG_ARM64=y >"$SCRATCH/arm64"
	refuses 'not the configuration of an x86' "$TOP/scripts/make-kernel-deb" "$SCRATCH" "$SCRATCH/arm64"
}
