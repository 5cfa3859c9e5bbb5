# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034 # the variables are for those who source us
#
# For the tests of record, report and top.

HERE=$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)
# shellcheck source=scripts/lib/test.bash
. "$HERE/../../../../../scripts/lib/test.bash"

PROGRAMS=$OUT/tests/report
BUSY=$PROGRAMS/busy
PATH=$OUT/bin:$PROGRAMS:$PATH

# Stock perf, with none of the user's settings or cached files.
stock()
{
	PERF_CONFIG=/dev/null DEBUGINFOD_URLS='' perf --buildid-dir "$SCRATCH/no-cache" "$@"
}

# rows FILE KEYS [OPTION]...: "samples,cell..." for each row of the report.
rows()
{
	perf-counter report -i "$1" -s "$2" -t , "${@:3}" | tail -n +2 | cut -d, -f3-
}

# stock_rows FILE KEYS: the same from perf.
stock_rows()
{
	stock report -i "$1" --stdio -q --no-children -g none -t , -F "sample,$2" -s "$2" |
		sed -E '/^$/d; s/\[[.k]\] //; s/ *, */,/g; s/^ +| +$//g' | sort -rn
}

# samples_in CELLS: the samples in that row of the rows on standard input.
samples_in()
{
	awk -v cells="$1" 'substr($0, index($0, ",") + 1) == cells { n += $0 } END { print n + 0 }'
}

# The samples in all of the rows on standard input.
all_samples()
{
	awk '{ n += $0 } END { print n + 0 }'
}

# stacks NAME [OPTION]...: for samples_with.
stacks()
{
	perf-counter report -i "$1.data" --folded "${@:2}" >stacks
}

# samples_with PATTERN: those whose whole stack matches, the command's name first.
samples_with()
{
	grep -E "^$1 [0-9]+\$" stacks | awk '{ n += $NF } END { print n + 0 }'
}

# most PATTERN OF: at least nine in ten of the many samples that match OF match PATTERN.
most()
{
	local some all

	some=$(samples_with "$1") all=$(samples_with "$2")
	((all > 5 && 10 * some >= 9 * all)) || die "$some of $all match $1"
}

# share_of FILE SYMBOL: its whole percent of the event.
share_of()
{
	perf-counter report -i "$1" -s sym -t , |
		awk -F, -v name="$2" '$4 == name { share = int($2) } END { print share + 0 }'
}

# await COMMAND...: until it succeeds. The job's timeout is the limit.
await()
{
	until "$@" >/dev/null 2>&1; do
		sleep 0.1
	done
}

# near WANTED TOLERANCE GOT
near()
{
	(($3 >= $1 - $2 && $3 <= $1 + $2)) || die "wanted $1 +- $2, got $3"
}

# has TEXT PART
has()
{
	[[ $1 == *"$2"* ]] || die "wanted '$2' in: $1"
}

# lines LINE...
lines()
{
	printf '%s\n' "$@"
}

# status_of COMMAND...: prints its exit status, and leaves its output in out and err.
status_of()
{
	local status=0

	"$@" >out 2>err || status=$?
	echo $status
}

# unpack NAME: NAME.hex of this directory, as the file NAME.
unpack()
{
	grep -v '^#' "$HERE/$1.hex" | basenc --base16 -d >"$1"
}

# fuzz PROGRAM RUNS MAX_LEN SEED_FILE...
fuzz()
{
	mkdir "$1"
	cp "${@:4}" "$1"
	command "$1" -seed="${SEED:-1}" -runs="$2" -max_len="$3" -artifact_prefix="$OUT/" "$1" \
		2>err || { tail -n 40 err; false; }
	has "$(<err)" "Done $2 runs"
	# A fuzzer that is turned away at the door covers a few dozen branches.
	[[ $(<err) =~ DONE\ +cov:\ ([0-9]+) ]] && ((BASH_REMATCH[1] > ${MIN_BRANCHES:-200}))
}
