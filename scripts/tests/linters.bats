#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
#
# Lint finds what it is there to find. lint.bats runs it on our files.

# shellcheck source=scripts/lib/test.bash
. "$BATS_TEST_DIRNAME/../lib/test.bash"

@test "lint notices a change" {
	local copy=$SCRATCH/copy

	mkdir -p "$copy"/{scripts,kernel}
	cp -r "$TOP"/scripts/{lint,lib} "$copy/scripts"
	cd "$copy"
	printf '// SPDX-License-Identifier: GPL-2.0\nstatic int fine;\n' >kernel/a.c
	scripts/lint kernel
	echo 'static int  *bad ;' >>kernel/a.c
	refuses 'kernel/a.c:3' scripts/lint kernel
	# shellcheck disable=SC2016 # the mistake is on purpose
	printf '#!/bin/sh\necho $1\n' >b.sh
	refuses 'no SPDX line' scripts/lint b.sh
	refuses SC2086 scripts/lint b.sh
	printf 'def untyped(a):\n    return a\n' >c.py
	refuses no-untyped-def scripts/lint c.py
}

@test "two commands that fail do not agree" {
	local check=same

	refuses 'wanted is empty' "$check" "$(false)" "$(false)"
	cd "$BATS_TEST_TMPDIR"
	cp -r "$TOP/scripts" .
	printf '%s\n' "$check \"\$(a)\" b" "$check '' b" "$check \"\$(lines a)\" b" >a.sh
	run scripts/lint a.sh
	same 'a.sh:1 a.sh:2' "$(sed -n 's/: assign the wanted.*//p' <<<"$output" | xargs)"
}

# write FILE [CALLED]: a C file with a function of its name, and its object.
write()
{
	local name=${1##*/}

	mkdir -p "${1%/*}"
	echo "${2:+void $2(void);} void $name(void) { ${2:+$2();} }" >"$1.c"
	gcc -c -o "$1.o" "$1.c"
}

layers()
{
	"$TOP/scripts/lint-calls" . . top left,right low
}

@test "a call or an include that does not go down is found" {
	cd "$BATS_TEST_TMPDIR"
	write top/t
	write left/l b
	write right/r
	write low/b
	silent layers

	write right/r l
	refuses 'right/r: uses l, but left/ is not below it' layers
	write right/r
	echo '#include "top/t.h"' >low/b.h
	refuses 'low/b: includes top/t.h, but top/ is not below it' layers
	echo '#include "other/o.h"' >low/b.h
	refuses 'other/o: is in no layer' layers
}

@test "a circle of calls is found" {
	cd "$BATS_TEST_TMPDIR"
	write low/a b
	write low/b c
	write low/c
	silent "$TOP/scripts/lint-calls" . .
	write low/c a
	refuses 'low/c uses a of low/a' "$TOP/scripts/lint-calls" . .
	refuses 'is built' "$TOP/scripts/lint-calls" . "$TOP/patches"
}

@test "a change to another layer's field is found" {
	local change

	cd "$BATS_TEST_TMPDIR"
	mkdir core low top
	echo 'a->low.n = 1;' | tee core/a.c >low/a.c
	echo 'if (a->low.n == 1 || READ_ONCE(a->low.n) >= 2) a->top.n = a->low.n;' >top/a.c
	silent "$TOP/scripts/lint-owners" . low=low top=top

	for change in 'a->low.n |= 2;' 'a.low.n[i].m++;' '--a->b->low.n;' 'WRITE_ONCE(a->low.n, 1);' \
		'set_bit(1, &f(a)->low.n);' 'list_del(&a->low.node);'; do
		echo "$change" >top/a.c
		refuses 'only low/ may change that' "$TOP/scripts/lint-owners" . low=low top=top
	done
}
