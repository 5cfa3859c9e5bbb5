# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# A test script defines functions named test_*, and ends with "run_tests".
# Each runs in a subshell that stops at the first command to fail. T picks
# among them, by "script.name".

# shellcheck source=scripts/lib/common.sh
. "$(dirname "${BASH_SOURCE[0]}")/common.sh"

# same WANTED GOT
same()
{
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

# run_tests [SET-UP]: SET-UP runs first, in this shell, if any test is picked.
run_tests()
{
	local script=${0##*/} name names=() number=0 failed=0 status

	script=${script%.sh}
	# In the order of their definitions.
	while read -r name; do
		[[ ! $script.$name =~ ${T-} ]] || names+=("$name")
	done < <(sed -n 's/^test_\(.*\)()$/\1/p' "$0")

	echo "1..${#names[@]}"
	((${#names[@]})) || return 0
	make_scratch
	"${@:-true}"
	for name in "${names[@]}"; do
		# Not in a condition, where the shell would ignore -e.
		set +e
		(
			set -eE
			trap 'echo "line $LINENO failed: $BASH_COMMAND" >&2' ERR
			"test_$name"
		) >"$SCRATCH/said" 2>&1
		status=$?
		set -e
		sed 's/^/# /' "$SCRATCH/said"
		((!status)) || { printf 'not '; failed=1; }
		echo "ok $((++number)) $script.$name"
	done
	return $failed
}
