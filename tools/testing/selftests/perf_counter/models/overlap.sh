#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Builds overlap.c against the kernel's source, and runs it.

set -eu

models=$(realpath "$(dirname "$0")")
top=$models/../../../../..
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

# overlap_kernel.h stands for these.
mkdir linux core
touch linux/{atomic,bitfield,string}.h core/{counter,cpu}.h
ln -s "$top/include/uapi/linux/perf_counter.h" linux

"${CC:-gcc}" -O1 -Wall -Werror -fwrapv -fno-strict-aliasing -I. -I"$top/kernel/perf_counter" \
	-include "$models/overlap_kernel.h" -o overlap "$models/overlap.c"
./overlap
