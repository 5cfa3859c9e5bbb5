# SPDX-License-Identifier: GPL-2.0
#
# From bench.csv, a table with a column of ratios for each machine. "!" marks a missed goal.

function put(line, machine, text)
{
	if (!(line in line_seen))
		lines[line_seen[line] = ++nr_lines] = line
	if (!(machine in width)) {
		machines[++nr_machines] = machine
		width[machine] = 5
		# The title is the model, over what is added to it.
		for (part = split(machine, parts, "+"); part; part--) {
			cell[part, machine] = (part > 1 ? "+" : "") parts[part]
			if (length(cell[part, machine]) > width[machine])
				width[machine] = length(cell[part, machine])
		}
	}
	cell[line, machine] = text
}

function show(key, title,    i, text, machine, align)
{
	# A title of two lines is one paragraph only if they start in one column.
	align = key ~ /^[12]$/ ? "-" : ""
	text = sprintf("%-19s", title)
	for (i = 1; i <= nr_machines; i++) {
		machine = machines[i]
		text = text sprintf("  %" align width[machine] "s",
				    key == "" ? substr(RULE, 1, width[machine]) : cell[key, machine])
	}
	sub(/ +$/, "", text)
	print text
}

BEGIN { FS = ","; RULE = "===================" }

NR > 1 && $1 !~ /\./ { put($1, $2, sprintf("%s%.2f", $9 == "met" ? "" : "!", $3 / $4)) }

# A cell of the sweep
$1 ~ /\..*\./ {
	if ($4 > 0 && $3 / $4 > worst[$2])
		worst[$2] = $3 / $4
	missed[$2] += $9 != "met"
	put("sweep, worst cell", $2, sprintf("%s%.2f", missed[$2] ? "!" : "", worst[$2]))
	put("sweep, cells missed", $2, missed[$2])
}

END {
	show("", RULE)
	show(1, "row")
	show(2, "")
	show("", RULE)
	for (n = 1; n <= nr_lines; n++)
		show(lines[n], lines[n])
	show("", RULE)
}
