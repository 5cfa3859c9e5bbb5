# SPDX-License-Identifier: GPL-2.0
#
# From bench.csv, the README's figures for table=programs or table=operations. Fails if
# one of them was not measured.

function commas(number,    text)
{
	for (text = sprintf("%d", number); text ~ /[0-9][0-9][0-9][0-9]/; )
		sub(/[0-9][0-9][0-9]($|,)/, ",&", text)
	return text
}

function ratio(row)
{
	if (!(row in ours))
		exit 1
	return sprintf("%.2f", ours[row] / peer[row])
}

# The least and the greatest ratio of the rows that match.
function range(pattern,    row, low, high, value)
{
	for (row in ours) {
		if (row !~ pattern)
			continue
		value = ours[row] / peer[row]
		if (low == "" || value < low)
			low = value
		if (high == "" || value > high)
			high = value
	}
	if (low == "")
		exit 1
	return sprintf("%.2f to %.2f", low, high)
}

# ONLY is "fp" or "dwarf" for a program that has just that row.
function program(name, title, only)
{
	printf "| %s | %s | %s |\n", title, only == "dwarf" ? "" : ratio("fp." name),
	       only == "fp" ? "" : ratio("dwarf." name)
}

function operation(row, title,    share)
{
	share = ratio(row)
	printf "| %s | %s | %s | %s |\n", title, commas(ours[row]), commas(peer[row]), share
}

function print_programs()
{
	print "| Added by `record` while it runs, over perf's | Frame pointers | DWARF |"
	print "|---|--:|--:|"
	program("gcc", "gcc")
	program("python", "Python")
	program("gofmt", "gofmt, in Go")
	program("gtest", "GoogleTest, in C++ with debug information")
	program("bash", "bash, in deep recursion", "dwarf")
	program("node", "Node", "dwarf")
	program("grep", "`grep -P`, with 32 KB of stack", "dwarf")
	program("java", "Java", "dwarf")
	program("pool.root", "Python's thread pool, with the kernel")
	program("build.root.smp", "Four compilers on four CPUs, with the kernel")
	program("build.all.smp", "The same with `-a`", "fp")
	program("postgres.all", "PostgreSQL under pgbench, with `-a`")
	program("postgres.all.smp", "The same on four CPUs", "dwarf")
	printf "\nWith each tool's start-up, finish and report, the ratios are %s. While a program runs,\n",
	       range("^(fp|dwarf)[.].*in_all$")
	printf "`stat` adds %s of what perf does, and `record --wall` %s.\n",
	       range("^stat[.][a-z]*$"), range("^wall[.][a-z]*$")
}

function print_operations()
{
	print "| Instructions | perf_counter | perf_events | Ratio |"
	print "|---|--:|--:|--:|"
	operation("user_group_read", "Read six events from user space")
	operation("read", "`read()` one counter")
	operation("switch_inherited", "Added to a switch there and back by four inherited counters")
	operation("sample_chain", "One sample with 30 callers")
	printf "\nOver every operation on every kind of counter, the ratio is %s.\n",
	       range("^(own|inherited|other|cpu)[.]")
}

BEGIN { FS = "," }

$2 == "intel-v4" && $4 > 0 {
	ours[$1] = $3
	peer[$1] = $4
}

END {
	if (table == "programs")
		print_programs()
	else
		print_operations()
}
