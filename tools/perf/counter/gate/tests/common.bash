# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# For the gate's tests.

# shellcheck source=vm/tests/launcher.bash
. "${BASH_SOURCE[0]%/*}/../../../../../vm/tests/launcher.bash"

gate()
{
	"$OUT/bin/perf-counter" gate --timeout 300 "$@" </dev/null
}
