#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
#
# perf-counter report, on recordings whose every sample is known.

# shellcheck source=tools/perf/counter/report/tests/made_up.sh
. "$BATS_TEST_DIRNAME/made_up.sh"

HOSTILE=$'<a>&"b\',\n]]>;\e'

setup_file()
{
	setup
	fabricate perf.data -g instructions:u "${START[@]}" \
		sample 40 "$(stack sixty left main)" sample 20 "$(stack sixty right main)" \
		sample 30 "$(stack thirty left main)" sample 10 "$(stack ten right main)"

	lines 'ffffffff81000000 T _text' 'ffffffff81001000 T sys_read' \
		'ffffffff81002000 t clear' 'ffffffff81003000 D data' \
		$'ffffffffc0000000 t in_module\t[extra]' >kallsyms
	fabricate kernel.data -g cycles "${START[@]}" \
		function 0xffffffff81001000 0x1000 sys_read '[kernel.kallsyms]' \
		function 0xffffffff81002000 0x1000 clear '[kernel.kallsyms]' \
		function 0xffffffffc0000000 0x1000 in_module '[extra]' \
		sample 3 "0xffffffff81002010,0xffffffff81002000,$(at main)" \
		sample 2 0xffffffffc0000010

	objcopy --redefine-sym "sixty=$HOSTILE"$'\xff' "$BUSY" "$HOSTILE"
	fabricate hostile.data -g cycles exec "$HOSTILE" mmap $BASE 0x10000 0 "$PWD/$HOSTILE" \
		sample 1 "$(stack sixty sixty main)"
}

@test "shows callers when there are some" {
	same "$(cat <<-'EOF'
		# 100 samples of instructions:u, standing for 100000 events; 0 lost
		# Overhead   Samples  Command  Object  Symbol
		    60.00%        60  busy     busy    sixty
		              40.00% <- left
		                     <- main
		              20.00% <- right
		                     <- main
		    30.00%        30  busy     busy    thirty
		              30.00% <- left
		                     <- main
	EOF
	)" "$(perf-counter report --percent-limit 11)"
	same 5 "$(perf-counter report -g none | wc -l)"
}

@test "perf reads the same" {
	same "$(lines 60,sixty 30,thirty 10,ten)" "$(rows perf.data symbol)"
	same "$(lines 60,sixty 30,thirty 10,ten)" "$(stock_rows perf.data sym 2>err)"
	silent cat err
	same 70 "$(stock script -i perf.data | grep -c ' left+0x5 ')"
	has "$(stock report --header-only)" 'name = instructions:u'
}

@test "children count a recursion once" {
	fabricate r.data -g cycles "${START[@]}" sample 3 "$(stack ten left left left main)" \
		sample 1 "$(stack main)"
	same "$(lines event,children,percent,samples,symbol cycles,100.00,25.00,1,main \
		cycles,75.00,75.00,3,ten cycles,75.00,0.00,0,left)" \
		"$(perf-counter report -i r.data --children -s sym -t ,)"
}

@test "folded" {
	same "$(lines 'busy;main;left;sixty 40' 'busy;main;left;thirty 30' \
		'busy;main;right;sixty 20' 'busy;main;right;ten 10')" \
		"$(perf-counter report --folded)"
	has "$(perf-counter report --folded -s thread)" '100:busy;main;left;sixty 40'
}

@test "flame graph has each box in its place" {
	local ten="//svg[text='ten']" right="//svg[text='right']"

	perf-counter report --flamegraph f.svg
	same 9 "$(svg f.svg 'count(//g/svg)')"
	same '70.0000% 30.0000%' "$(svg f.svg "concat($right/@x, ' ', $right/@width)")"
	same '90.0000% 10.0000%' "$(svg f.svg "concat($ten/@x, ' ', $ten/@width)")"
	wanted=$(svg f.svg "$ten/@y + $ten/@height")
	same "$wanted" "$(svg f.svg "$right/@y")"
	same 'ten (10 samples, 10.00%)' "$(svg f.svg "$ten//title")"
	silent sed -En '/href|src=|url\(|@import/p' f.svg
}

@test "threads children and exec" {
	fabricate t.data cycles "${START[@]}" fork 100 101 fork 200 200 \
		thread 100 101 sample 1 "$(at ten)" comm worker sample 2 "$(at ten)" \
		thread 200 200 sample 4 "$(at ten)" exec other sample 8 "$(at ten)" \
		thread 100 100 sample 16 "$(at ten)"
	same "$(lines 16,100:busy,busy '8,200:other,[unknown]' 4,200:busy,busy 2,101:worker,busy \
		1,101:busy,busy)" "$(rows t.data thread,object)"
	same "$(lines 21,busy 8,other 2,worker)" "$(rows t.data comm)"
}

@test "a mapping replaces only what it covers" {
	fabricate m.data cycles "${START[@]}" sample 1 "$(at thirty)" \
		mmap "$(at thirty)" 1 0 //anon sample 2 "$(at thirty)" \
		sample 4 "$(at sixty)" sample 8 "$(at ten)"
	same "$(lines 8,ten 4,sixty '2,[anon]' 1,thirty)" "$(rows m.data symbol)"
}

@test "a mapping may come later through another ring" {
	fabricate o.data cycles time 500 sample 1 "$(at ten)" round time 100 "${START[@]}" round
	same 1,busy,ten "$(rows o.data comm,symbol)"
}

@test "library and fixed address program" {
	local library=$PROGRAMS/libbusy.so

	fabricate l.data cycles mmap 0x401000 0x1000 0x1000 "$BUSY-fixed" \
		mmap $((BASE + 0x1000)) 0x1000 0x1000 "$library" \
		sample 2 "$(at ten "$BUSY-fixed" 0)" sample 1 "$(at in_library "$library")"
	same "$(lines 2,busy-fixed,ten 1,libbusy.so,in_library)" "$(rows l.data dso,sym)"
}

@test "stubs for libraries" {
	local stub

	stub=$(objdump -d "$BUSY" | sed -n 's/ <in_library@plt>:$//p')
	fabricate s.data cycles "${START[@]}" sample 1 $((BASE + 0x$stub))
	same 1,in_library@plt "$(rows s.data symbol)"
}

@test "separate debug files" {
	local id directory

	objcopy --only-keep-debug "$BUSY" linked.debug
	objcopy --strip-all --add-gnu-debuglink=linked.debug "$BUSY" linked
	one_sample d.data "$PWD/linked"
	same 1,sixty "$(rows d.data symbol)"

	id=$(readelf -n linked | sed -n 's/.*Build ID: //p')
	directory=root/usr/lib/debug/.build-id/${id:0:2}
	mkdir -p "$directory" "root$PWD"
	mv linked.debug "$directory/${id:2}.debug"
	same "1,linked+$(start_of sixty)" "$(rows d.data symbol)"
	mv linked "root$PWD"
	same 1,sixty "$(rows d.data symbol --symfs "$PWD/root")"
}

@test "a debug link with no build ID is followed if its checksum is right" {
	objcopy -R .note.gnu.build-id "$BUSY" summed
	objcopy --only-keep-debug summed summed.debug
	objcopy --strip-all --add-gnu-debuglink=summed.debug summed
	one_sample d.data "$PWD/summed"
	same 1,sixty "$(rows d.data symbol --symfs /)"
	objcopy --redefine-sym sixty=wrong summed.debug
	same "1,summed+$(start_of sixty)" "$(rows d.data symbol --symfs /)"
}

@test "cplusplus names" {
	objcopy --redefine-sym sixty=_ZN2ns3BoxIiE3runEv "$BUSY" mangled
	one_sample c.data "$PWD/mangled"
	same '1,ns::Box<int>::run' "$(rows c.data symbol)"
	same 1,_ZN2ns3BoxIiE3runEv "$(rows c.data symbol --no-demangle)"
}

@test "a program that has changed gives no false names" {
	cp "$BUSY" changed
	one_sample c.data "$PWD/changed"
	cp "$BUSY-fixed" changed
	same '1,[changed]' "$(rows c.data symbol 2>err)"
	has "$(<err)" 'changed: it has changed since it was recorded'
	rm changed
	has "$(rows c.data symbol 2>&1)" 'changed: No such file'
	mkfifo changed
	same '1,[changed]' "$(rows c.data symbol 2>err)"
}

@test "kernel symbols travel with the recording" {
	same "$(lines '3,[kernel.kallsyms],clear' '2,[extra],in_module')" \
		"$(rows kernel.data object,symbol)"
	# The call was the last instruction of sys_read.
	has "$(perf-counter report -i kernel.data --folded)" 'busy;main;sys_read;clear 3'
}

@test "kallsyms names the kernel from any boot and its modules from the same" {
	fabricate k.data cycles kernel 0xffffffff81000000 0x1000000 '[kernel.kallsyms]_text' \
		kernel 0xffffffffc0000000 0x1000 /lib/modules/extra.ko.xz \
		kernel 0xffffffffc0001000 0x1000 /lib/modules/snd-pcm.ko \
		sample 4 0xffffffff81002010 sample 2 0xffffffffc0000010 sample 1 0xffffffffc0001010
	same "$(lines '4,[kernel.kallsyms]' '2,[extra]' '1,[snd_pcm]')" "$(rows k.data sym 2>err)"
	has "$(<err)" 'no symbols for a part of the kernel'
	same "$(lines 4,clear 2,in_module '1,[snd_pcm]')" "$(rows k.data sym --kallsyms kallsyms)"
	sed s/ffffffff81/ffffffff92/ kallsyms >moved
	same "$(lines 4,clear '2,[extra]' '1,[snd_pcm]')" "$(rows k.data sym --kallsyms moved)"
	grep -v _text kallsyms >adrift
	has "$(rows k.data sym --kallsyms adrift 2>&1)" 'taking adrift to be from the boot'
}

@test "several events and their losses" {
	fabricate e.data cycles:u,page-faults "${START[@]}" sample 2 "$(at ten)" \
		event 1 sample 3 "$(at sixty)" lost 5 4000 1 lost 2 500 0
	same '[["cycles:u",2,0,0,"ten"],["page-faults",3,7,4500,"sixty"]]' \
		"$(perf-counter report -i e.data -j 2>err |
			jq -c '[.events[] | [.event, .samples, .lost, .lost_count, .rows[].symbol]]')"
	has "$(<err)" 'samples lost in recording: 7'
	has "$(perf-counter report -i e.data 2>&1)" '7 lost, standing for 4500 (60.00% of all)'
	has "$(<err)" 'records lost in recording: 1'
	has "$(stock report -i e.data --stdio 2>&1)" 'Total Lost Samples: 7'
	same 2,ten "$(rows e.data symbol -e cycles 2>err)"
	same 'busy;sixty 3' "$(perf-counter report -i e.data --folded -e page-faults 2>err)"
	refuses "has no event 'page'" perf-counter report -i e.data -e page
}

@test "names stay text in json" {
	local symbol=$HOSTILE$'\xef\xbf\xbd'

	perf-counter report -i hostile.data -j >out
	same "$HOSTILE|$HOSTILE|$symbol|$symbol" \
		"$(jq -r '.events[0].rows[0] | [.command, .object, .symbol, .callers[0].symbol] |
			join("|")' out)"
}

@test "names stay text in csv" {
	local quoted=${HOSTILE//\"/\"\"}

	quoted=${quoted/$'\e'/\\x1b}
	same "cycles,100.00,1,\"$quoted\",\"$quoted\"" \
		"$(perf-counter report -i hostile.data -s comm,dso -t , | tail -n +2)"
	perf-counter report -i hostile.data -t , | iconv -f UTF-8 -t UTF-8 >out
}

@test "names stay text in svg" {
	local name=${HOSTILE/$'\e'/$'\xef\xbf\xbd'}

	perf-counter report -i hostile.data --flamegraph h.svg
	same "$name" "$(svg h.svg '//g/svg[2]/text')"
	same "$name"$'\xef\xbf\xbd (1 samples, 100.00%)' "$(svg h.svg '//g/svg[5]//title')"
	same 0 "$(svg h.svg 'count(//a)')"
}

@test "names stay on their line" {
	local name='<a>&"b'\'',\x0a]]>:\x1b'

	same "$name;main;$name\\xff;$name\\xff 1" "$(perf-counter report -i hostile.data --folded)"
	perf-counter report -i hostile.data >out
	same 5 "$(wc -l <out)"
	silent tr -cd '\033' <out
}

# The numbers are also what perf 6.1 reads in it.
@test "a recording of the first release opens whole" {
	local stack='sh;[libc.so.6];entry_SYSCALL_64_after_hwframe;do_syscall_64;x64_sys_call'

	unpack version-1
	mkdir -p v1/tmp/v1
	cp "$BUSY-fixed" v1/tmp/v1/busy
	same 0 "$(status_of perf-counter report -i version-1 --symfs v1 -s thread,dso,sym -t ,)"
	same "$(cat <<-'EOF'
		event,percent,samples,thread,object,symbol
		instructions,60.61,20,1005:busy,busy,[unknown]
		instructions,12.12,4,1007:busy,libbusy.so,[unknown]
		instructions,9.09,3,1010:reader,[kernel.kallsyms],rep_stos_alternative
		instructions,6.06,2,1008:first,busy,[unknown]
		instructions,6.06,2,1009:second,busy,[unknown]
		instructions,3.03,1,1005:sh,[kernel.kallsyms],strnlen_user
		instructions,3.03,1,1006:busy,[kernel.kallsyms],filemap_map_pages
		sched:sched_process_fork,60.00,3,1006:busy,[kernel.kallsyms],kernel_clone
		sched:sched_process_fork,40.00,2,1005:sh,[kernel.kallsyms],kernel_clone
	EOF
	)" "$(<out)"
	has "$(<err)" '/tmp/v1/busy: it has changed'
	has "$(perf-counter report -i version-1 2>err)" 'standing for 33000099 events; 31 lost'
	has "$(perf-counter report -i version-1 --symfs v1 --folded -e sched 2>err)" \
		"$stack;__x64_sys_vfork;kernel_clone 2"
}

# The program is gone, so all names are from the recording.
@test "so do those with names, of both versions" {
	local name

	for name in version-1-names version-2; do
		unpack $name
		same 0 "$(status_of perf-counter report -i $name -s symbol,srcline -t ,)"
		has "$(<out)" 'instructions:u,60.00,6,sixty,busy.c:'
		has "$(<out)" 'instructions:u,30.00,3,thirty,busy.c:'
		has "$(<err)" "cycles:u in $name is"
		has "$(perf-counter report -i $name --folded 2>err)" ';main;shares;right;ten 1'
	done
}

@test "stacks weigh what their periods say" {
	fabricate w.data -g cycles "${START[@]}" period 900 sample 1 "$(stack sixty main)" \
		period 10 sample 10 "$(stack ten main)"
	same "$(lines 'busy;main;sixty 900' 'busy;main;ten 100')" \
		"$(perf-counter report -i w.data --folded)"
	perf-counter report -i w.data --flamegraph w.svg
	same '90.0000% sixty (1 samples, 90.00%)' \
		"$(svg w.svg "concat(//svg[text='sixty']/@width, ' ', //svg[text='sixty']//title)")"
}

@test "a stand-in is marked in every form" {
	local form

	fabricate s.data -g cycles,instructions flags 1 "${START[@]}" sample 1 "$(stack ten main)"
	for form in --stdio '--flamegraph -'; do
		# shellcheck disable=SC2086 # it may be two words
		has "$(perf-counter report -i s.data $form 2>err)" 'a stand-in, not a measurement'
	done
	for form in --folded '-t,'; do
		has "$(perf-counter report -i s.data "$form" 2>&1)" 'cycles in s.data is emulated (a stand-in'
	done
	same '[true,false]' "$(perf-counter report -i s.data -j 2>err | jq -c '[.events[].modelled]')"
	perf-counter report -i s.data -e instructions &>out
	silent sed -n /stand-in/p out
}

@test "a chain that was cut is marked and counted" {
	fabricate i.data -g cycles flags 2 "${START[@]}" sample 3 "$(stack ten left)" \
		misc 0x2000 sample 1 "$(stack ten right)"
	same "$(lines 'busy;[incomplete];right;ten 1' 'busy;left;ten 3')" \
		"$(perf-counter report -i i.data --folded 2>err)"
	has "$(<err)" '25.00% of the stacks are incomplete'
	has "$(perf-counter report -i i.data)" '# 25.00% of the stacks are incomplete'
	same true "$(perf-counter report -i i.data -j | jq '.events[0].incomplete == 25')"
}

@test "frame pointers that end early or at the limit are incomplete" {
	local deep

	deep=$(printf "$(at left),%.0s" {1..126})$(at left)
	fabricate f.data -g cycles "${START[@]}" sample 4 "$(stack ten main),0x10" \
		sample 3 "$(stack sixty),0x10" sample 1 "$deep"
	perf-counter report -i f.data --folded >out 2>err
	has "$(<err)" '50.00% of the stacks are incomplete'
	same 'busy;[incomplete];left 1' "$(grep incomplete out | sed -E 's/(;left)+/;left/')"
}

@test "a flame graph is written through a link" {
	ln -s target.svg link.svg
	perf-counter report --flamegraph link.svg
	[[ -L link.svg ]]
	wanted=$(<target.svg)
	same "$wanted" "$(perf-counter report --flamegraph /dev/stdout | cat)"
	refuses empty perf-counter report --flamegraph ''
}

@test "a file may come through a pipe" {
	wanted=$(rows perf.data symbol)
	same "$wanted" "$(rows <(cat perf.data) symbol)"
	same "$wanted" "$(dd if=perf.data bs=7 status=none | rows - symbol)"
}

@test "children share their parent's mappings" {
	fabricate f.data cycles "${START[@]}" pages 20000 0x7f0000000000 -4096 \
		children 5000 "$(at ten)" sample 1 0x1000 sample 2 $((0x7f0000000000 - 19999 * 4096))
	same "$(lines 5000,ten '2,[anon]' '1,[unknown]')" "$(ulimit -v 262144 && rows f.data symbol)"
}

@test "a process outlives its first thread" {
	fabricate x.data cycles "${START[@]}" fork 100 99 exit thread 200 200 children 5000 0x1000 \
		thread 100 99 sample 1 "$(at ten)"
	same 1 "$(rows x.data symbol | samples_in ten)"
}

@test "an empty recording" {
	fabricate none.data -g cycles
	same 0 "$(status_of perf-counter report -i none.data --flamegraph none.svg)"
	has "$(<err)" 'has no samples'
	xmllint --noout none.svg
	same '[]' "$(perf-counter report -i none.data -j 2>err | jq -c '.events[0].rows')"
}

@test "bad options" {
	refuses "cannot sort by 'colour'" perf-counter report -s colour
	refuses 'from 0 to 100' perf-counter report --percent-limit nan
	refuses 'only one of' perf-counter report -j --folded
	refuses 'name a recording with -i' perf-counter report perf.data
	refuses 'is the recording' perf-counter report --flamegraph ./perf.data
	refuses 'cannot write' perf-counter report --flamegraph /dev/full
	refuses 'cannot write' sh -c 'perf-counter report >/dev/full'
}

@test "the file is valid wherever the room ends" {
	local limit said

	trap '' XFSZ
	for limit in 2000 2008 2049 262000 263500; do
		said=$(prlimit --fsize=$limit fabricate full.data cycles "${START[@]}" \
			sample 6000 "$(at ten)" 2>&1) && die 'there was room'
		[[ $said =~ only\ ([0-9]+)\ samples ]]
		same "${BASH_REMATCH[1]},ten" "$(rows full.data symbol)"
		same "${BASH_REMATCH[1]},ten" "$(stock_rows full.data sym 2>&1)"
		near $((limit - 28)) 28 "$(stat -c %s full.data)"
	done
}

@test "progress shows only on a terminal" {
	fabricate long.data cycles "${START[@]}" sample 320000 "$(at ten)"
	has "$(script -qec 'perf-counter report -i long.data' /dev/null </dev/null)" \
		'Reading the recording: 9'
	same 0 "$(status_of perf-counter report -i long.data)"
	silent cat err
}
