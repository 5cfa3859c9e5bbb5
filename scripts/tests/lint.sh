#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Style, and the types of the kernel code. User space is built with -Werror.

# shellcheck source=scripts/lib/tap.sh
. "$(dirname "$0")/../lib/tap.sh"

test_style()
{
	"$TOP/scripts/lint"
}

test_types_x86_64()
{
	"$TOP/scripts/lint-kernel" default
}

test_types_i386()
{
	"$TOP/scripts/lint-kernel" i386
}

run_tests
