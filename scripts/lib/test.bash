# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034 # the variables are for those who source us
#
# What every bats file loads. A test stops at the first command to fail.

# shellcheck source=scripts/lib/common.sh
. "${BASH_SOURCE[0]%/*}/common.sh"

# One directory for all the tests of a file, and for its setup_file.
SCRATCH=${BATS_FILE_TMPDIR-}

# No test asks a server that it has not started.
unset DEBUGINFOD_URLS

# Lets other users reach $SCRATCH.
share_scratch()
{
	chmod 755 "$BATS_RUN_TMPDIR" "${SCRATCH%/*}" "$SCRATCH"
}

# same WANTED GOT: a command that crashes prints nothing, so nothing cannot be wanted.
same()
{
	[[ $1 ]] || die "wanted is empty, and got '$2'; use silent for a command that says nothing"
	[[ $1 == "$2" ]] || die "wanted '$1', got '$2'"
}

# refuses MESSAGE COMMAND...: it must fail, and say why.
refuses()
{
	local said

	said=$("${@:2}" 2>&1) && die "'${*:2}' did not fail"
	[[ $said == *"$1"* ]] || die "wanted '$1' in: $said"
}

# silent COMMAND...: it must succeed without a word, for tools that only warn.
silent()
{
	local said

	said=$("$@" 2>&1) && [[ -z $said ]] && return
	echo "$said"
	die "'$*' complained"
}

# between LOW HIGH NUMBER
between()
{
	if [[ ! $3 =~ ^[0-9]+$ ]] || (($3 < $1 || $3 > $2)); then
		die "wanted $(($1)) to $(($2)), got '$3': ${said-}"
	fi
}
