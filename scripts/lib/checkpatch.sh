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

# It is told that it has searched the tree for CamelCase: there is none to search,
# which some releases complain of, and it would leave a cache file here.
checkpatch()
{
	# shellcheck disable=SC2016 # this is Perl
	GIT_DIR=/nonexistent perl -e '$0 = shift; $_ = do { local (@ARGV, $/) = $0; <> };
				      s/(camelcase_seeded =) 0/$1 1/; eval; die $@ if $@' \
		-- "$PRISTINE/scripts/checkpatch.pl" \
		--strict --no-tree --terse --no-summary --show-types "$@"
}

# The sign-off is the sender's to add. FILE_PATH_CHANGES is the reminder about
# MAINTAINERS that every new file draws; the last patch of the series sees to it.
checkpatch_patch()
{
	checkpatch --no-signoff --ignore FILE_PATH_CHANGES "$@"
}
