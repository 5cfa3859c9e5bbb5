# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034 # the variables are for those who source us
#
# For the tests that start guests from the host.

# shellcheck source=scripts/lib/test.bash
. "${BASH_SOURCE[0]%/*}/../../scripts/lib/test.bash"

VM=$OUT/bin/perf-counter-vm

vm()
{
	"$VM" --timeout 300 "$@"
}

# Enter a new directory, whose name needs quoting everywhere.
enter()
{
	share_scratch
	cd "$(mktemp -d "$SCRATCH/a b,c:'d.XXXX")" || return
}

# exits STATUS COMMAND...: its output goes to the files out and err.
exits()
{
	local status=0

	"${@:2}" >out 2>err || status=$?
	((status == $1)) || die "wanted status $1, got $status: $(<err)"
}

# says FILE TEXT
says()
{
	grep -qF -- "$2" "$1" || die "wanted '$2' in: $(<"$1")"
}
