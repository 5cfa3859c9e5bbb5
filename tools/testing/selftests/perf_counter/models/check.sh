#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Checks the models beside this script over all interleavings, with spin. Each
# must hold as it is, and must fail with any one of its steps left out.

set -eu

models=$(realpath "$(dirname "$0")")
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

# MODEL[:MODE] STEP...; "nothing" leaves out no step.
cases=(
	'ring nothing EXCHANGE ROOM COUNT_LOST ALONE LOOK_AGAIN RELEASE_HEAD RELEASE_TAIL'
	'ring:OVERWRITE nothing RELEASE_HEAD MOVE_FIRST EXCHANGE_TAIL RECHECK_TAIL WHOLE_RECORDS'
	'ring:CROWD nothing CLOSE ONE_CLOSED LAST_OF_BATCH END_FIRST END_IF_ALONE'
	'page nothing BUSY REPLAY REPLAY_AGAIN RETRY BUMP BUMP_IN_NMI PUBLISH_IN_NMI FREEZE'
	'page PUBLISH_ON_SWITCH PUBLISH_ON_DISABLE'
)

# One verifier serves all cases of a model. Priorities rule out spin's reductions.
build()
{
	[[ ! -x $1 ]] || return 0
	cp "$models"/*.pml .
	spin -a "$1.pml" && "${CC:-gcc}" -w -DSAFETY -DNOREDUCE -o "$1" pan.c
}

# Spin numbers the names of an mtype from the last one backwards.
number_of()
{
	sed -n '/^mtype = /,/}/p' "$1.pml" | grep -o '[A-Z][A-Z_]*' | tac | grep -nx "$2" |
		cut -d: -f1 | grep .
}

# check MODEL[:MODE] STEP
check()
{
	local model=${1%:*} number=0 mode=()

	[[ $1 != *:* ]] || mode=("${1#*:}=1")
	build "$model" || return
	[[ $2 == nothing ]] || number=$(number_of "$model" "$2") || return
	env OMIT="$number" "${mode[@]}" "./$model" -n -w20 || return

	if [[ $2 == nothing ]]; then
		grep -q 'errors: 0' log && ! grep -Eq 'too small|not completed' log
	else
		grep -Eq '^pan:1: (assertion violated|invalid end state)' log
	fi
}

picked=()
for line in "${cases[@]}"; do
	read -ra words <<<"$line"
	for step in "${words[@]:1}"; do
		[[ ! models.${words[0]}_without_$step =~ ${T-} ]] || picked+=("${words[0]} $step")
	done
done

echo "1..${#picked[@]}"
nr=0 status=0
for line in "${picked[@]}"; do
	if check "${line% *}" "${line#* }" >log 2>&1; then
		sed -n 's/^ *\([0-9]* states\), stored/# \1/p' log
	else
		sed 's/^/# /' log
		printf 'not '
		status=1
	fi
	echo "ok $((++nr)) models.${line/ /_without_}"
done
exit $status
