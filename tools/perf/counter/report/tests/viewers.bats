#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
#
# Recordings from a guest, read on the host by perf-counter report and by perf.

# shellcheck source=tools/perf/counter/report/tests/lib.sh
. "$BATS_TEST_DIRNAME/lib.sh"

HOSTILE=$'<b>&"a\',\nz'

setup()
{
	cd "$SCRATCH" || return
}

setup_file()
{
	setup
	echo 'int f(int *p, int n) { int s = 0; while (n--) s += p[n] * n; return s; }' >small.c
	perf-counter-vm --timeout 300 -- sh -ex -s "$BUSY" "$HOSTILE" 2>guest.log <<-'EOF' ||
		echo 100000000 >/proc/sys/kernel/perf_counter_max_irq_rate
		cat /proc/kallsyms >kallsyms
		perf buildid-list -k >kernel-id
		perf-counter record -o shares.data -g -e instructions:u -c 100003 -- "$1" shares 100
		perf-counter record -o kernel.data -g -e instructions -c 200003 -- "$1" zeros 60 "$2"
		perf-counter record -o gcc.data -g -e instructions:u -c 200003 -- gcc -O2 -c small.c
		perf record -o perf.data -N --no-bpf-event -g -e instructions:u,branches:u \
			-c 100003 -- "$1" shares 100
	EOF
		die "the guest failed: $(<guest.log)"
}

# Each within one point, of the rows on standard input.
check_shares()
{
	local rows all

	rows=$(cat)
	all=$(all_samples <<<"$rows")
	near 1000 5 "$all"
	near 600 10 $((1000 * $(samples_in sixty <<<"$rows") / all))
	near 300 10 $((1000 * $(samples_in thirty <<<"$rows") / all))
	near 100 10 $((1000 * $(samples_in ten <<<"$rows") / all))
}

@test "report gives 60 30 10" {
	rows shares.data symbol | check_shares
}

@test "perf report gives 60 30 10" {
	stock_rows shares.data sym 2>err | check_shares
	silent cat err
}

@test "both see the callers" {
	perf-counter report -i shares.data --folded >out
	near 300 1 "$(sed -n 's/.*;main;shares;right;sixty //p' out)"
	stock script -i shares.data >out
	near 400 1 "$(grep -c ' right+0x.*/busy)$' out)"
}

@test "both name the functions of the guests kernel" {
	local ours

	ours=$(perf-counter report -i kernel.data --folded |
		awk '/;vfs_read[; ]/ { n += $NF } END { print n + 0 }')
	((ours))
	same "$ours" "$(stock script -i kernel.data --kallsyms kallsyms -F ip,sym | grep -c ' vfs_read$')"
	# Without that, perf must not take the names of the host's kernel.
	same '[unknown]' "$(stock script -i kernel.data -F ip,sym | awk '/ffffffff/ { print $2 }' | sort -u)"
	ours=$(rows kernel.data dso,sym | samples_in '[kernel.kallsyms],[unknown]')
	same 0 "$ours"
}

@test "the kernel has its build ID" {
	wanted=$(<kernel-id)
	same "$wanted" "$(stock buildid-list -i kernel.data | awk '/kernel.kallsyms/ { print $1 }')"
}

@test "a command name arrives whole" {
	same "$HOSTILE" "$(perf-counter report -i kernel.data -j -s comm |
		jq -r '.events[0].rows[0].command')"
}

@test "both agree on a compiler" {
	wanted=$(stock_rows gcc.data comm | sort)
	same "$wanted" "$(rows gcc.data comm | sort)"
	wanted=$(stock_rows gcc.data dso | grep ',cc1$')
	same "$wanted" "$(rows gcc.data dso | grep ',cc1$')"
	perf-counter report -i gcc.data --flamegraph gcc.svg
	xmllint --noout gcc.svg
	has "$(<gcc.svg)" '>cc1</text>'
}

@test "report reads what perf recorded" {
	wanted=$(stock_rows perf.data dso,sym | grep ,busy, | sort)
	same "$wanted" "$(rows perf.data dso,sym | grep ,busy, | sort)"
	has "$(perf-counter report --folded -e instructions)" ';main;shares;left;thirty '
}
