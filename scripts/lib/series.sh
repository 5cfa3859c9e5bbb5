# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# A git repository of only those files of Linux that the series touches: the
# rest would take a minute to add, and make no difference.

# shellcheck source=scripts/lib/linux.sh
. "$(dirname "${BASH_SOURCE[0]}")/linux.sh"

# git in $REPO, as the sender, and without the sender's hooks and settings.
repo()
{
	env -u GIT_DIR -u GIT_WORK_TREE -u GIT_INDEX_FILE \
		GIT_CONFIG_GLOBAL=/dev/null GIT_CONFIG_NOSYSTEM=1 git -C "$REPO" "$@"
}

# start_repo DIR: sets REPO. The tag "base" holds the pristine files that are
# named on standard input, and the branch "series" starts there.
start_repo()
{
	local sender

	REPO=$1
	sender=$(author)
	mkdir -p "$REPO"
	copy_files "$PRISTINE" "$REPO"
	repo init --quiet --initial-branch=series
	repo config user.name "${sender% <*}"
	repo config user.email "$(sed 's/.*<//; s/>//' <<<"$sender")"
	repo add --all --force
	repo commit --quiet --message="Linux $LINUX_VERSION"
	repo tag base
}

# apply_series DIR: makes the series in DIR/series, and applies it as a user would
# in DIR/applied, which becomes REPO.
apply_series()
{
	find_source
	"$TOP/scripts/make-series" "$1/series"
	start_repo "$1/applied" < <(sed -n 's,^+++ b/,,p' "$1"/series/*.patch | sort -u)
	repo am --quiet --whitespace=error "$1"/series/*.patch
}
