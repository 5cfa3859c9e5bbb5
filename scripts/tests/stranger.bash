# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# For tests of what we ship, which must work for someone who has nothing else.

# as_a_user MOUNTS ROOT COMMAND...: runs the shell script MOUNTS in a namespace
# of its own, then COMMAND under ROOT as an ordinary user.
as_a_user()
{
	local enter=(unshare --mount) leave=(--setuid=65534 --setgid=65534)

	if ((EUID)); then
		enter+=(--map-root-user)
		leave=(--map-user="$EUID" --map-group="$(id -g)")
	fi
	"${enter[@]}" sh -ec "$1; exec \"\$@\"" - unshare --root="$2" "${leave[@]}" "${@:3}"
}
