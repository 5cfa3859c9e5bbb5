# SPDX-License-Identifier: GPL-2.0
#
# Judges the log of one job: the output of run-each, then "@exit STATUS".
#
# Prints a line for each result: pass or fail, the program, and the test's name
# or the fault, with tabs between. Lines that explain a failure follow it, each
# after a tab. Only a plain "ok" within a fulfilled plan is a pass.
#
# expected: the number of programs that the job was to run

function pass(name)
{
	print "pass\t" program "\t" name
	notes = 0
}

function fail(why,    i)
{
	print "fail\t" program "\t" why
	for (i = notes > 40 ? notes - 39 : 1; i <= notes; i++)
		print "\t" note[i]
	notes = 0
	failures++
}

function name_of(line)
{
	sub(/^(not )?ok( [0-9]+)?( -)? */, "", line)
	return line
}

BEGIN { program = "-" }

/^@begin / {
	program = substr($0, 8)
	running = 1
	plans = planned = seen = failures = notes = 0
	next
}

running && /^@end / {
	if (plans != 1)
		fail(plans ? "more than one plan" : "no plan; exit status " $2)
	else if (seen != planned)
		fail(seen " results for a plan of " planned "; exit status " $2)
	else if ($2 != 0 && !failures)
		fail("exit status " $2)
	print "ran\t" program "\t" seen "\t" $3
	program = "-"
	running = notes = 0
	ended++
	next
}

running && /^1\.\.[0-9]+/ {
	plans++
	planned = substr($1, 4) + 0
	if (toupper($0) ~ /# *SKIP/)
		fail("skipped: " $0)
	next
}

running && /^(not )?ok( |$)/ {
	seen++
	if ($1 == "not" || toupper($0) ~ /# *(SKIP|TODO|XFAIL)/)
		fail(name_of($0))
	else
		pass(name_of($0))
	next
}

running && /^Bail out!/ { fail($0); next }

/^@exit / { status = $2; next }

/./ { note[++notes] = $0 }

END {
	if (status == "124")
		fail("timed out")
	else if (status == "125")
		fail("the guest or its kernel failed")
	else if (status != "0")
		fail("the job ended with status " status)
	else if (ended != expected)
		fail(ended + 0 " of " expected " programs ran")
}
