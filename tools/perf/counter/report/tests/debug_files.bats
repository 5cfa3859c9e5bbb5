# SPDX-License-Identifier: GPL-2.0
#
# Where perf-counter report finds debug information, and in which forms.

# shellcheck source=tools/perf/counter/report/tests/made_up.sh
. "$BATS_TEST_DIRNAME/made_up.sh"

export DEBUGINFOD_CACHE_PATH=$SCRATCH/cache no_proxy=127.0.0.1

teardown()
{
	[[ ! ${server-} ]] || kill "$server"
}

# in_inner PROGRAM [OPTION]...: the name and line of a sample there, in a copy of shapes or $original.
in_inner()
{
	fabricate i.data cycles mmap $BASE 0x10000 0 "$PWD/$1" \
		sample 1 $(($(at in_inner "${original:-$SHAPES}") - 5))
	rows i.data symbol,srcline "${@:2}"
}

is_named()
{
	same "1,app::inner,$(line_of in_inner)" "$("$@" 2>&1)"
}

@test "sections may be compressed with zstd" {
	objcopy --compress-debug-sections=zstd "$SHAPES" packed
	has "$(readelf -tW packed)" ZSTD
	is_named in_inner packed
	objcopy --only-keep-debug --compress-debug-sections=zstd "$SHAPES" packed.debug
	objcopy --strip-all --add-gnu-debuglink=packed.debug "$SHAPES" linked
	is_named in_inner linked
}

@test "a damaged one costs only what it has" {
	local offset

	objcopy --compress-debug-sections=zstd "$SHAPES" packed
	offset=$(objdump -h packed | awk '$2 == ".debug_info" { print $6 }')
	printf rubbish | dd of=packed bs=1 seek=$((0x$offset + 24)) conv=notrunc status=none
	has "$(in_inner packed 2>err)" 1,app::outer,
	has "$(<err)" 'packed: its debug information is damaged'
}

@test "with no build ID, a debug file must have the link's checksum" {
	objcopy -R .note.gnu.build-id "$SHAPES" plain
	objcopy --only-keep-debug plain plain.debug
	objcopy --strip-all --add-gnu-debuglink=plain.debug plain
	is_named in_inner plain --symfs /
	echo >>plain.debug
	has "$(in_inner plain --symfs /)" 1,plain+0x
}

# with_id FILE LAST_BYTE: shapes, with a build ID of 32 bytes.
with_id()
{
	g++ -O2 -g -fno-exceptions -Wl,--build-id="0x$(printf 'ab%.0s' {1..31})$2" -o "$1" \
		"$HERE"/shapes{,_other}.cc
}

@test "all of a long build ID tells its debug file" {
	local debug

	debug=root/usr/lib/debug/.build-id/ab/$(printf 'ab%.0s' {1..30})01.debug
	with_id long 01
	with_id other 02
	mkdir -p "${debug%/*}" "root$PWD"
	strip -o "root$PWD/long" long
	objcopy --only-keep-debug long "$debug"
	original=long is_named in_inner long --symfs root
	objcopy --only-keep-debug other "$debug"
	has "$(original=long in_inner long --symfs root)" 1,long+0x
}

@test "dwz may have moved a part to a file of its own" {
	cp "$SHAPES" one
	cp "$SHAPES-small" two
	dwz -m common one two
	has "$(readelf -S one)" .gnu_debugaltlink
	mkdir -p "moved$PWD"
	objcopy --compress-debug-sections=zstd common "moved$PWD/common"
	cp one "moved$PWD"
	rm common
	is_named in_inner one --symfs moved
}

# serve FILE: as debuginfod would, on loopback. Sets $server and $url, and logs to "requests".
serve()
{
	local directory port

	directory=served/buildid/$(readelf -n "$1" | awk '/Build ID/ { print $3 }')
	mkdir -p "$directory"
	objcopy --only-keep-debug "$1" "$directory/debuginfo"
	strip -o "$directory/executable" "$1"
	rm -f greeting
	mkfifo greeting
	python3 -u -m http.server --bind 127.0.0.1 --directory served 0 >greeting 2>requests 3>&- &
	server=$!
	read -r _ _ _ _ _ port _ <greeting
	url=http://127.0.0.1:$port
}

@test "files are fetched if DEBUGINFOD_URLS is set, and only then" {
	serve "$SHAPES"
	strip -o shipped "$SHAPES"
	has "$(in_inner shipped)" 1,shipped+0x
	has "$(DEBUGINFOD_URLS='' in_inner shipped)" 1,shipped+0x
	cp "$SHAPES" whole
	DEBUGINFOD_URLS=$url is_named in_inner whole
	silent cat requests
	DEBUGINFOD_URLS=$url is_named in_inner shipped
	has "$(<requests)" /debuginfo
	rm shipped
	DEBUGINFOD_URLS=$url is_named rows i.data symbol,srcline

	kill "$server"
	wait "$server" || true
	server=''
	rm -r cache
	same '1,[shipped]' "$(DEBUGINFOD_URLS=$url rows i.data symbol 2>err)"
	has "$(<err)" 'cannot fetch from DEBUGINFOD_URLS: Connection refused'
}

# Without its table, some of the program's chains are marked.
@test "the recorder fetches the .debug_frame of a program that has no other table" {
	local tests=$OUT/tests/unwind

	serve "$tests/callee-debug-frame"
	strip -o callee "$tests/callee-debug-frame"
	[[ $("$tests/stepper" 1 ./callee stepped 2 2) = *', and '[1-9]*' marked' ]]
	has "$(DEBUGINFOD_URLS=$url "$tests/stepper" 1 ./callee stepped 2 2)" ', and 0 marked'
}
