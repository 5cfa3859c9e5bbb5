#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# shellcheck disable=SC2016 # the command's shell expands these
#
# A save happens whole or not at all. This runs in a guest, as root.

# shellcheck source=tools/perf/counter/tests/common.bash
. "$BATS_TEST_DIRNAME/common.bash"

save=(perf-counter stat -o /dev/null --save)

setup()
{
	dir=$(mktemp -d "$SCRATCH/XXXXXX")
	mount -t tmpfs -o size=64k,mode=777 none "$dir"
	cd "$dir" || return
	echo old | tee own linked foreign >../old
	ln linked link
	chown 1234:5678 foreign
	chmod 666 foreign
}

teardown()
{
	umount --lazy "$dir"
}

is_unchanged()
{
	same 'foreign link linked own' "$(find . -type f ! -name fill -printf '%P\n' | sort | xargs)"
	for file in own linked foreign; do
		cmp ../old "$file"
	done
}

@test "a file keeps its owner, mode and other names" {
	"${save[@]}" linked true
	"${save[@]}" foreign true
	grep -q instructions link
	grep -q instructions foreign
	same '1234 5678 666' "$(stat -c '%u %g %a' foreign)"

	setpriv --reuid=4321 --regid=4321 --clear-groups "${save[@]}" foreign -e branches:u true
	grep -q branches foreign
	same '1234 5678 666' "$(stat -c '%u %g %a' foreign)"
}

# The new baseline needs more than the page that the old one has.
@test "a full disk leaves it whole" {
	cat /dev/zero >fill || :
	for file in own linked foreign new; do
		exits 125 "${save[@]}" "$file" "$OUT/tests/counter/marked" names 200
		says "cannot write $file: No space left"
	done
	is_unchanged
}

@test "a signal leaves it whole, and no draft" {
	for file in own linked foreign new; do
		exits 137 "${save[@]}" "$file" sh -c 'kill -KILL $PPID'
	done
	is_unchanged
}

@test "a second writer is refused, whether or not the file is there yet" {
	for file in own new; do
		exits 125 "${save[@]}" "$file" "${save[@]}" "./$file" true
		says "another command is writing ./$file"
	done
	exits 0 "${save[@]}" new "${save[@]}" other true
}
