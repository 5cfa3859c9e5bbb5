# SPDX-License-Identifier: GPL-2.0
#
# Merges the listings of "gcov --stdout" for perf_counter's sources and headers:
# a line has run if it has in any of them. Prints a row for each file, then the
# total.
#
# missed: the file in which to list the lines that never ran

function row(name, run, lines)
{
	return sprintf("%-44s %5d of %5d lines %6.1f%%", name, run, lines,
		       lines ? 100 * run / lines : 0)
}

BEGIN { FS = ":" }

$2 + 0 == 0 && $3 == "Source" {
	file = $4
	sub(/^(\.\.?\/)+/, "", file)
	next
}

file ~ /perf_counter/ && $1 ~ /^ *([0-9]+\*?|#####)$/ {
	place = file ":" $2 + 0
	ran[place] += $1 + 0
	sub(/^[^:]*:[^:]*:/, "")
	text[place] = $0
}

END {
	by_place = "sort -t: -k1,1 -k2,2n -o \"" missed "\""
	printf "" | by_place
	for (place in ran) {
		split(place, parts)
		lines[parts[1]]++
		all_lines++
		if (ran[place]) {
			run[parts[1]]++
			all_run++
		} else {
			print place ":" text[place] | by_place
		}
	}
	close(by_place)

	for (file in lines)
		print row(file, run[file], lines[file]) | "sort"
	close("sort")
	print row("total", all_run, all_lines)
}
