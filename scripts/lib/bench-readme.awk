# SPDX-License-Identifier: GPL-2.0
#
# From bench.csv, the README's figures. Fails if one of them was not measured.

function commas(number,    text)
{
	for (text = sprintf("%d", number); text ~ /[0-9][0-9][0-9][0-9]/; )
		sub(/[0-9][0-9][0-9]($|,)/, ",&", text)
	return text
}

function line(row, title, unit)
{
	if (!(row in ours))
		exit 1
	if (unit)
		printf "| %s | %.1f %s | %.1f %s |", title, ours[row] / 1e6, unit, peer[row] / 1e6, unit
	else
		printf "| %s | %s | %s |", title, commas(ours[row]), commas(peer[row])
	printf " %.2f |\n", ours[row] / peer[row]
}

BEGIN { FS = "," }

$2 == "intel-v4" {
	ours[$1] = $3
	peer[$1] = $4
	all++
	missed += $9 != "met"
	if ($4 > 0 && $3 / $4 > worst) {
		worst = $3 / $4
		worst_row = $1
	}
}

END {
	print "| Instructions | perf_counter | perf_events | Ratio |"
	print "|---|--:|--:|--:|"
	line("stat.python", "Added by `stat` to Python's thread pool", "M")
	line("stat.pipe", "Added by `stat` to two threads that talk through pipes", "M")
	line("stat.shell", "Added by `stat` to a shell loop of short processes", "M")
	line("record.python", "Added by `record`, with frame pointers, to Python's thread pool", "M")
	line("record.deep", "The same, to a program with deep stacks", "M")
	line("dwarf.bash", "Added by `record -g`, with DWARF, to recursion in bash", "M")
	line("user_group_read", "Read six events from user space")
	line("read", "`read()` one counter")
	line("switch_inherited", "Added to a switch there and back by four inherited counters")
	line("sample_chain", "One sample with 30 callers")
	if (!("own.hw.count.read" in ours))
		exit 1
	printf "\nOf all %d comparisons, %d miss their goal, and the worst ratio is %.2f (`%s`).\n",
	       all, missed, worst, worst_row
}
