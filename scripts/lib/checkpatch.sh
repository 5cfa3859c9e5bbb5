# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# Linux's checkpatch, at its strictest. Call find_source first.

# shellcheck source=scripts/lib/linux.sh
. "$(dirname "${BASH_SOURCE[0]}")/linux.sh"

# Advice that cannot be followed outside the kernel
KERNEL_ONLY=ARCH_DEFINES,ARRAY_SIZE,BIT_MACRO,CAMELCASE,COMPLEX_MACRO,ENOSYS
KERNEL_ONLY+=,PREFER_DEFINED_ATTRIBUTE_MACRO,PREFER_KERNEL_TYPES,SSCANF_TO_KSTRTO
KERNEL_ONLY+=,STRCPY,STRLCPY,STRNCPY,VOLATILE

# Some releases search --root for CamelCase even under --no-tree, and leave a cache file in
# the current directory. So it runs in another, which has links to all that is in this one.
checkpatch()
(
	make_scratch
	ln -s "$PWD"/* "$SCRATCH"
	cd "$SCRATCH"
	GIT_DIR=/nonexistent "$PRISTINE/scripts/checkpatch.pl" --root="$TOP" \
		--strict --no-tree --terse --no-summary --show-types "$@"
)

# The sign-off is the sender's to add. FILE_PATH_CHANGES is the reminder about
# MAINTAINERS that every new file draws; the last patch of the series sees to it.
checkpatch_patch()
{
	checkpatch --no-signoff --ignore FILE_PATH_CHANGES "$@"
}
