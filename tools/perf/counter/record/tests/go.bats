# SPDX-License-Identifier: GPL-2.0
#
# Programs that the Go on PATH builds: recorded in a guest, and read on the host.

# shellcheck source=tools/perf/counter/report/tests/made_up.sh
. "$BATS_TEST_DIRNAME/../../report/tests/made_up.sh"

export GOPROXY=off GOTOOLCHAIN=local GOFLAGS='' GO111MODULE=off GOCACHE=$CACHE/go
WORK='runtime.goexit[^;]*;[^;]*;main.work'
LEAF='main.leaf(;main.middle(;main.inner)?)?'
# The two tables spell the types of a generic function differently.
GENERIC='/\[/d'

# Runs in the guest.
make_recordings()
{
	sample()
	{
		perf-counter record -q -g -e instructions:u -c 100000 -o "$1.data" "${@:2}" 2>"$1.said"
	}

	sample stripped ./stripped plain deep clock collect
	sample restless -c 5003 ./stripped signals yield
	sample all -a ./stripped clock collect
	sample cgo ./cgo turns back
	sample pie ./pie turns back
	sample fp --call-graph fp ./stripped plain
	sample wrapped env ./cgo turns
	mount --bind cgo /usr/bin/false
	env -u PATH "$(command -v perf-counter)" record -q -g -e instructions:u -c 100000 \
		-o pathless.data false turns
	perf-counter report -i pathless.data --folded >pathless
}

setup_file()
{
	setup
	(
		cd "$BATS_TEST_DIRNAME/go"
		CGO_ENABLED=0 go build -o "$SCRATCH/whole" calls.go
		CGO_ENABLED=0 go build -o "$SCRATCH/stripped" -ldflags='-s -w' calls.go
		CGO_ENABLED=1 go build -o "$SCRATCH/cgo"
		CGO_ENABLED=1 go build -o "$SCRATCH/pie" -buildmode=pie
	)
	strip pie
	perf-counter-vm --smp 2 --discard-tmp --timeout 300 -- \
		bash -exc "$(declare -f make_recordings); make_recordings" </dev/null 2>guest.log ||
		die "the guest failed: $(tail guest.log ./*.said)"
}

@test "a stripped program has whole stacks, with inlined functions" {
	stacks stripped
	most "stripped;$WORK;main.plain;main.leaf;main.middle;main.inner" '.*;main.plain;.*inner'
	most "stripped;$WORK;[^;]*(;main.descend)+;$LEAF" '.*;main.descend;main.leaf.*'
	same 1501 "$(grep -m1 'goexit.*descend;main.leaf ' stacks | grep -o descend | wc -l)"
	silent cat stripped.said
	same 0 "$(samples_with '.*\[incomplete\].*')"
}

@test "also in a signal's handler, and between two goroutines" {
	stacks restless
	(($(samples_with "stripped;$WORK;[^;]*(;main.descend){1501};main.raise;.*sigtramp.*")))
	same 0 "$(samples_with '.*\[incomplete\].*')"
}

@test "through the system stack" {
	stacks stripped
	most "stripped;$WORK;main.clock;time.Now;.*" '.*;time.now;.+'
	most 'stripped;runtime.goexit;.*runtime.gcBgMarkWorker;runtime.systemstack;.*' \
		'.*;runtime.gcBgMarkWorker.func[0-9];.*'
}

@test "and with -a, where no thread can pause" {
	stacks all
	most "stripped;$WORK;main.clock;time.Now;.*" 'stripped;.*time.now;.+'
	most 'stripped;runtime.goexit;.*runtime.gcBgMarkWorker;runtime.systemstack;.*' \
		'stripped;.*runtime.gcBgMarkWorker.func[0-9];.*'
}

# Of 80 calls of 100,000 instructions, "left" makes 20. Its frame is where that of "right" is.
@test "into C code, whose callers take turns" {
	local program

	for program in cgo pie; do
		stacks $program
		near 20 2 "$(samples_with "$program;$WORK;[^;]*;main.left;.*;runtime.asmcgocall.*")"
		near 60 2 "$(samples_with "$program;$WORK;[^;]*;main.right;.*;runtime.asmcgocall.*")"
	done
}

@test "and back from it" {
	stacks cgo
	most "cgo;$WORK;main.thereAndBack;.*;c_call_back;calledBack;.*;main.calledBack;$LEAF" \
		'.*;main.leaf.*'
}

@test "with no pause, a chain that lacks its goroutine is marked" {
	stacks wrapped
	near 80 2 "$(samples_with 'cgo;\[incomplete\];runtime.asmcgocall[^;]*;c_spin')"
	has "$(<wrapped.said)" '--pause follows it'
}

@test "a Go command is noticed with no PATH" {
	cp pathless stacks
	near 20 2 "$(samples_with "false;$WORK;[^;]*;main.left;.*;runtime.asmcgocall.*")"
}

@test "chains of frame pointers end at a goroutine's start" {
	stacks fp 2>err
	most "stripped;$WORK;.*" '.*;main.leaf.*'
	[[ $(<err) != *[1-9][0-9].??%* ]]
}

@test "the gate has the names too" {
	perf-counter gate --timeout 300 --save base.json -- ./stripped plain </dev/null
	# A turn of its loop has a multiplication, a division and a store at the least.
	(($(jq '[.. | objects | .["main.leaf"] // empty | .instructions] | add' base.json) > 1500000))
}

# section NAME PROGRAM: its size, address and offset.
section()
{
	objdump -h "$2" | awk -v name="$1" '$2 == name { print "0x" $3, "0x" $4, "0x" $6 }'
}

# sample_all PROGRAM: makes all.data of the addresses in the file "addresses".
sample_all()
{
	local steps address offset

	read -r _ address offset < <(section .text whole)
	mapfile -t steps < <(sed 's/^/sample\n1\n0x/' addresses)
	fabricate all.data cycles mmap "$address" 0x1000000 "$offset" "$PWD/$1" "${steps[@]}"
	perf-counter report -i all.data -t $'\t' --full-names --symfs / "${@:2}" | tail -n +2
}

# Every 97th instruction but padding, of the functions that are written in Go.
pick_addresses()
{
	objdump -d whole | awk -F'[:\t]+' '/^[0-9a-f]+ </ { skip = /\.abi0>|\[/ || !/\./ }
		!skip && $3 && $3 !~ /^int3/ && !(n++ % 97) { print $1 }' |
		tr -d ' ' >addresses
	(($(wc -l <addresses) > 500))
}

tally()
{
	sort | uniq -c | sed -E 's/^ *([0-9]+) /\1\t/' | sort
}

@test "names and lines are those of go tool addr2line" {
	pick_addresses
	strip -o bare whole
	go tool addr2line whole <addresses >wanted
	sample_all bare -s symbol --no-inline | cut -f3,4 | sort >got
	sed -n '1~2p' wanted | tally | diff - got
	sample_all bare -s srcline | cut -f3,4 | sort >got
	sed -n '2~2p' wanted | tally | diff - got
}

@test "inlined functions are those of the program's DWARF" {
	pick_addresses
	strip -o bare whole
	sed s/^/0x/ addresses | llvm-symbolizer -e whole --output-style=JSON |
		jq -r '[.Symbol[].FunctionName] | reverse | .[1:] | select(length > 0) | join(";")' |
		sed "$GENERIC" | sort -u >wanted
	(($(wc -l <wanted) > 50))
	sample_all bare >/dev/null
	perf-counter report -i all.data --folded --symfs / | sed 's/ [0-9]*$//' |
		cut -s -d';' -f3- | sed "/^\$/d; $GENERIC" | sort -u | diff wanted -
}

@test "a damaged table costs only names, with a message" {
	local size offset

	pick_addresses
	read -r size _ offset < <(section .gopclntab whole)
	strip -o bare whole
	sample_all bare -s symbol --no-inline >before
	head -c $((size / 50)) /dev/zero | tr '\0' '\377' |
		dd of=bare bs=4096 seek=$((offset + 4096)) oflag=seek_bytes conv=notrunc status=none
	sample_all bare -s symbol --no-inline >after 2>err
	has "$(<err)" 'bare: its table of Go functions is damaged'
	has "$(<after)" '[bare]'
	(($(wc -l <after) * 2 > $(wc -l <before)))
}

@test "fuzzer finds nothing in Go's tables" {
	local size address offset module

	module=0x$(nm whole | awk '$3 == "runtime.firstmoduledata" { print $1 }')
	read -r _ address offset < <(section .noptrdata whole)
	module=$((module - address + offset))
	read -r size _ offset < <(section .gopclntab whole)
	head -c 3000 "$SHAPES" | gzip >seed
	FUZZ_ELF=whole FUZZ_PARTS="$offset $size $module 400" MIN_BRANCHES=120 \
		fuzz fuzz_go $((${RUNS:-3000} / 30)) 6000 seed
}
