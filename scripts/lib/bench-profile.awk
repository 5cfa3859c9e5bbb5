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
	for (i = 1; i <= length_of_run; i++) {
		path[side, i] = function_at(run[i])
		lines[side, i] = lines_of_run[i]
	}
}

function add_to(column, kind, name, amount)
{
	cost[column, kind, name] += amount
	cost[column, kind, "(all)"] += amount
	seen[name]
}

function sum_up(side, sign, column,    i, n, words)
{
	for (i = 1; i <= least[side]; i++) {
		add_to(column, "insns", path[side, i], sign)
		for (n = split(lines[side, i], words) - 1; n > 0; n -= 2)
			add_to(column, words[n], path[side, i], sign)
	}
}

function show_function(name,    k, text, any)
{
	for (k = 1; k in kinds; k++) {
		text = text sprintf("%7d %5d ", cost["ours", kinds[k], name], cost["peer", kinds[k], name])
		any = any || cost["ours", kinds[k], name] || cost["peer", kinds[k], name]
	}
	return any ? text " " name "\n" : ""
}

function show_profile(    name, sort, k)
{
	sum_up("ours", 1, "ours")
	sum_up("peer", 1, "peer")
	sum_up("baseline", -1, "ours")
	sum_up("baseline", -1, "peer")
	for (k = 1; k in kinds; k++)
		printf "%7s %5s ", kinds[k], "peer"
	printf " function%s\n%s", least["baseline"] ? ", less the baseline" : "", show_function("(all)")
	fflush()
	sort = "sort -k1,1nr -k2,2nr"
	for (name in seen)
		printf "%s", show_function(name) | sort
	close(sort)
}

function show_trace(    i, n, from, words, touched)
{
	for (i = 1; i <= least["ours"]; i++) {
		for (n = 1; n < split(lines["ours", i], words); n += 2)
			touched = touched sprintf("%16s %s\n", words[n], words[n + 1])
		if (path["ours", i] != path["ours", i + 1]) {
			printf "%7d  %s\n%s", i - from, path["ours", i], touched
			from = i
			touched = ""
		}
	}
}

BEGIN {
	side = "baseline"
	split("insns code data locked", kinds)
}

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

# The instruction before has touched a line for the first time, or is locked.
/^Line/ && running && ($2 == "data" || $3 ~ /^f/) {
	lines_of_run[length_of_run] = lines_of_run[length_of_run] " " $2 " " $3
}

/^Trace/ {
	address = substr($0, index($0, "/") + 1, 16)
	if (address == tally "") {
		if (running = !running) {
			length_of_run = 0
			split("", lines_of_run)
		}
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
