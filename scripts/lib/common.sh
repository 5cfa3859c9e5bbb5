# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034 # the variables are for those who source us
#
# What every script needs: where things are, messages and locks.

set -euo pipefail
shopt -s nullglob inherit_errexit
export LC_ALL=C

TOP=$(cd "${BASH_SOURCE[0]%/*}/../.." && pwd)
OUT=$TOP/out
CACHE=$(realpath -m "${PERF_COUNTER_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/perf_counter}")
JOBS=${JOBS:-$(nproc)}

say()
{
	printf '  %-7s %s\n' "$1" "${*:2}" >&2
}

die()
{
	printf '%s: %s\n' "${0##*/}" "$*" >&2
	exit 1
}

# lock NAME: hold a lock on a part of the cache until this (sub)shell ends.
lock()
{
	local fd

	mkdir -p "$CACHE/locks"
	exec {fd}>"$CACHE/locks/$1"
	flock -n "$fd" && return
	say WAIT "another build is using $1"
	flock "$fd"
}

# throttle N: wait until fewer than N of our background jobs are running.
throttle()
{
	while (($(jobs -pr | wc -l) >= $1)); do
		wait -n || true
	done
}

# A short name for whatever comes on standard input.
digest()
{
	sha256sum | cut -c1-16
}

# holds FILE TEXT: does FILE exist, with TEXT in it?
holds()
{
	[[ -f $1 && $(<"$1") == "$2" ]]
}

# publish FROM TO: copy, so that a reader of TO sees the old file or the new.
publish()
{
	cmp -s "$1" "$2" && return
	mkdir -p "${2%/*}"
	cp "$1" "$2.$$"
	mv "$2.$$" "$2"
}

# our_files PATH...: the repository's files there, committed yet or not.
our_files()
(
	local file

	cd "$TOP"
	if [[ -e .git ]]; then
		git ls-files --cached --others --exclude-standard -- "$@"
	else
		find "$@" -path ./out -prune -o -type f -print | sed 's,^\./,,'
	fi | sort -u | while read -r file; do
		[[ ! -f $file ]] || echo "$file"
	done
)

# Sets SCRATCH to a new directory, which lasts as long as this script.
make_scratch()
{
	SCRATCH=$(mktemp -d)
	trap 'rm -rf "$SCRATCH"' EXIT
}

# "Name <address>" for patches and packages: the user, or else our last author.
author()
{
	git -C "$TOP" -c user.useConfigOnly=true var GIT_AUTHOR_IDENT 2>/dev/null |
		sed 's/>.*/>/' && return
	git -C "$TOP" log -1 --format='%an <%ae>' 2>/dev/null && return
	echo "$(id -un) <$(id -un)@localhost>"
}
