# SPDX-License-Identifier: GPL-2.0
#
# Reads the kernel's sorted symbols, then QEMU's log of instructions; see bench-profile.
#
# A run lies between two calls of tally(), and counts if meter_add() follows.
# Its side shows in the system call that last opened a counter. Addresses all
# have 16 digits, and are compared as text.

function function_at(address,    low, high, middle)
{
	if (address in found)
		return found[address]
	for (high = nr_symbols; low < high; ) {
		middle = int((low + high + 1) / 2)
		if (starts[middle] <= address)
			low = middle
		else
			high = middle - 1
	}
	return found[address] = names[low]
}

function keep_run(    i)
{
	least[side] = length_of_run
	for (i = 1; i <= length_of_run; i++)
		path[side, i] = function_at(run[i])
}

function sum_up(side, sign, column,    i)
{
	for (i = 1; i <= least[side]; i++) {
		cost[column, path[side, i]] += sign
		cost[column] += sign
		seen[path[side, i]]
	}
}

function show_profile(    name, sort)
{
	sum_up("ours", 1, "ours")
	sum_up("peer", 1, "peer")
	sum_up("baseline", -1, "ours")
	sum_up("baseline", -1, "peer")
	printf "%7s %7s  function%s\n%7d %7d  (all)\n", "ours", "peer",
	       least["baseline"] ? ", less the baseline" : "", cost["ours"], cost["peer"]
	fflush()
	sort = "sort -k1,1nr -k2,2nr"
	for (name in seen)
		if (cost["ours", name] || cost["peer", name])
			printf "%7d %7d  %s\n", cost["ours", name], cost["peer", name], name | sort
	close(sort)
}

function show_trace(    i, from)
{
	for (i = 1; i <= least["ours"]; i++) {
		if (path["ours", i] != path["ours", i + 1]) {
			printf "%7d  %s\n", i - from, path["ours", i]
			from = i
		}
	}
}

BEGIN { side = "baseline" }

NR == FNR {
	starts[++nr_symbols] = $1 ""
	names[nr_symbols] = $3
	if ($3 ~ /sys_perf_(counter|event)_open$/)
		side_of[$1] = $3 ~ /counter/ ? "ours" : "peer"
	next
}

# QEMU has logged an instruction that it then did not run, or will run again.
/^Stopped execution|rewound/ {
	if (running && address ~ /^f/)
		length_of_run--
	else if (address == tally "")
		running = !running
	next
}

/^Trace/ {
	address = substr($0, index($0, "/") + 1, 16)
	if (address == tally "") {
		if (running = !running)
			length_of_run = 0
	} else if (address == add "") {
		if (!(side in least) || length_of_run < least[side])
			keep_run()
	} else {
		if (running)
			run[++length_of_run] = address
		if (address in side_of)
			side = side_of[address]
	}
}

END {
	if (trace)
		show_trace()
	else
		show_profile()
}
