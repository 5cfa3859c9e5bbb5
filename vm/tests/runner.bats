#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# shellcheck disable=SC2016 # the guest's shell expands these
#
# perf-counter-vm as its user sees it. A boot is dear, so most tests check
# several things in one.

# shellcheck source=vm/tests/launcher.bash
. "$BATS_TEST_DIRNAME/launcher.bash"

@test "bad options" {
	enter
	while IFS='|' read -r options message; do
		read -ra words <<<"$options"
		exits 125 vm "${words[@]}" -- true </dev/null
		says err "$message"
	done <<-EOF
		--pmu intel|'intel' is not one of intel-v4, intel-v2
		--smp 0|--smp: '0' is not a number from 1
		--smp 2x|--smp: '2x' is not a number
		--memory -1|--memory: '-1' is not a number
		--timeout nan|--timeout: 'nan' is not a number of seconds
		--kernel absent|'absent' is not default, debug, distro, i386 or a readable file
		--kernel $TOP/COPYING|is not a bzImage
		--append $(printf %02048d 0)|command line is too long
		--pmu host --icount|need an emulated PMU
		--seed 1|need --repeatable
		--repeatable --env =x|is not NAME or NAME=VALUE
		--frobnicate|unrecognized option
	EOF
}

@test "options are documented" {
	local option

	for option in $(vm --help | sed -n 's/^  \(--[a-z-]*\).*/\1/p'); do
		says "$TOP/vm/runner/perf-counter-vm.1" "${option//-/\\-}"
		says "$TOP/Documentation/perf_counter/vm.rst" "$option"
		same "$option" "$(completions "$option")"
	done
	[[ $option ]]
}

# completions WORD...: of the last, on a command line of perf-counter-vm.
completions()
(
	set +e
	trap - ERR
	# shellcheck source=vm/runner/completion.bash
	. "$TOP/vm/runner/completion.bash"
	COMP_WORDS=(perf-counter-vm "$@") COMP_CWORD=$#
	_perf_counter_vm
	echo "${COMPREPLY[*]}"
)

@test "completion" {
	same 'amd-k7 amd-15h amd-core amd-v2 amd-zen5' "$(completions --user --pmu am)"
	same debug "$(completions --smp 2 --kernel = deb)"
	same '--seed --simulate --skid --smp --svm' "$(completions --pmu none --s)"
}

# Hosts differ, so either answer is right, but only for the right host.
@test "host pmu" {
	local devices=/sys/bus/event_source/devices

	enter
	if [[ ! -e $devices/cpu && ! -e $devices/cpu_core ]]; then
		exits 125 vm --pmu host -- true
		says err 'this host has no PMU'
	elif ! vm --pmu host -- true 2>err </dev/null; then
		says err KVM
	fi
}

@test "arguments and environment" {
	local words=('' ' a  b ' $'two\nlines' '$HOME `x` "q" \ *' $'\xff\xc3\xa9' -- --help
		     "$(printf %0100000d 0)")
	local show=(/bin/sh -c 'cat /proc/$$/cmdline /proc/$$/environ; pwd; umask; exit 37' sh)
	local variables=(PATH=/usr/bin:/bin EMPTY= "ODD=${words[2]}${words[3]}=${words[4]}")

	enter
	umask 027
	exits 37 env -i "${variables[@]}" "${show[@]}" "${words[@]}"
	mv out wanted
	exits 37 env -i "${variables[@]}" "$VM" --timeout 300 "${show[@]}" "${words[@]}"
	cmp wanted out
	silent cat err
}

@test "streams" {
	enter
	head -c 1500000 /dev/urandom >data
	exits 0 vm -- sh -c 'tee /dev/stderr; echo end' < <(cat data)
	cmp data err
	cmp <(cat data; echo end) out
}

@test "input file and shared output" {
	enter
	printf '%s\n' one two three >lines
	{
		read -r _
		vm -- sh -c 'read -r x; echo "$x"; echo error >&2; echo output'
		cat
	} <lines >out 2>&1
	same $'two\nerror\noutput\nthree' "$(<out)"
}

@test "reader leaves" {
	local status

	enter
	{ env --default-signal=PIPE "$VM" --timeout 300 -- yes || echo $? >status; } | head -n 1 >out
	same 'y 141' "$(<out) $(<status)"
}

@test "full disk" {
	refuses 'write error: No space left' sh -c '"$0" --timeout 300 echo x >/dev/full' "$VM"
}

@test "a read into a bad address loses no input" {
	same $'Bad address\n1\n2' "$(seq 2 | vm -- sh -c 'perl -e "syscall(0, 0, 0, 9); print qq(\$!\n)"; cat')"
}

@test "input is read only as the command asks" {
	enter
	seq 5 | {
		vm -- true
		vm -- sh -c 'read -r line; echo "guest $line"'
		vm --repeatable -- dd bs=2 count=1 status=none
		cat
	} >out
	same 'guest 1 2 3 4 5' "$(xargs <out)"
}

@test "the reader sees the end when the command closes its output" {
	enter
	mkfifo input output
	"$VM" --timeout 300 -- sh -c 'echo early; exec >&-; head -n 1 >file' <>input >output 3>&- &
	cat output >out
	cat out >input
	wait $!
	same early "$(<file)"
}

@test "the machine" {
	enter
	exits 0 vm --smp 3 -- sh -ec 'readlink -f "$(command -v perf-counter)"
		id -u; nproc; ls /sys/class/net 2>/dev/null | grep -vx lo || :
		sleep 1000 &'
	wanted=$(realpath "$OUT/bin/perf-counter")
	same "$wanted 0 3" "$(xargs <out)"
}

@test "out of memory" {
	enter
	exits 125 vm --memory 128 -- sh -c 'dd if=/dev/zero of=/dev/null bs=200M count=1; echo after'
	same after "$(<out)"
	says err "ran out of memory, and killed 'dd'; give it more than 128 MiB with --memory"
}

# As under PR_SET_MDWE or systemd's MemoryDenyWriteExecute=, but on any Linux.
@test "a host that forbids writable code" {
	enter
	cc -x c -o deny - <<-'EOF'
		#include <errno.h>
		#include <stddef.h>
		#include <linux/filter.h>
		#include <linux/seccomp.h>
		#include <sys/mman.h>
		#include <sys/prctl.h>
		#include <sys/syscall.h>
		#include <unistd.h>
		int main(int argc, char **argv)
		{
			struct sock_filter code[] = {
				BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
				BPF_JUMP(BPF_JMP | BPF_JEQ, SYS_mmap, 1, 0),
				BPF_JUMP(BPF_JMP | BPF_JEQ, SYS_mprotect, 0, 3),
				BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, args[2])),
				BPF_JUMP(BPF_JMP | BPF_JEQ, PROT_READ | PROT_WRITE | PROT_EXEC, 0, 1),
				BPF_STMT(BPF_RET, SECCOMP_RET_ERRNO | EPERM),
				BPF_STMT(BPF_RET, SECCOMP_RET_ALLOW),
			};
			return prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) ||
			       prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &(struct sock_fprog){ 7, code }) ||
			       execv(argv[1], argv + 1);
		}
	EOF
	vm --repeatable --simulate -- perf-counter stat -x, -e instructions:u,cycles:u -- seq 3 >wanted 2>&1
	for _ in boots resumes; do
		./deny "$VM" --timeout 300 --repeatable --simulate -- \
			perf-counter stat -x, -e instructions:u,cycles:u -- seq 3 >out 2>&1
		diff wanted out
	done
}

@test "limits priority and signal mask" {
	local caller=(nice -n 3 env --block-signal=USR2 --ignore-signal=HUP)
	local show=(sh -c 'cat /proc/self/limits; nice')
	local mask=(grep '^Sig[BI]' /proc/self/status)

	enter
	ulimit -S -s 4000 -n 333 -t 9999
	ulimit -n 555
	{ "${caller[@]}" "${show[@]}"; "${caller[@]}" "${mask[@]}"; } >wanted
	exits 0 "${caller[@]}" "$VM" --timeout 300 -- bash -c '"${@:1:3}"; exec "${@:4}"' - \
		"${show[@]}" "${mask[@]}"
	# The C library hides signals 32 and 33, and leaves them ignored in what make starts.
	sed -i 's/^\(SigIgn:.0000000\)18/\100/' wanted
	diff wanted out
}

@test "loopback and too many CPUs" {
	enter
	exits 0 vm --smp 9 --append possible_cpus=8 -- perl -MIO::Socket::IP -e 'for ("127.0.0.1", "::1") {
		$server = IO::Socket::IP->new(LocalHost => $_, Listen => 1) or die $@;
		IO::Socket::IP->new(PeerHost => $_, PeerPort => $server->sockport)->print("$_ ");
		print $server->accept->getline }'
	same '127.0.0.1 ::1 ' "$(<out)"
	says err '--smp 9: this kernel uses only 8 CPUs'
}

@test "illegal instruction" {
	enter
	cc -x c -o avx2 - <<<'int main(void) { asm("vpxor %ymm0, %ymm0, %ymm0"); }'
	exits 132 vm --pmu amd-core -- sh -c './avx2; exit'
	says err 'give --pmu amd-zen5'
}

@test "user and entropy" {
	enter
	exits 0 vm --user -- sh -ec 'cat /proc/sys/kernel/random/entropy_avail
		id -u; grep CapEff /proc/self/status; echo x >made'
	same "256 $((EUID ? EUID : 65534)) CapEff: 0000000000000000" "$(xargs <out)"
	same "$EUID x" "$(stat -c %u made) $(<made)"
}

@test "command cannot run" {
	enter
	exits 127 vm -- no-such-command
	says err 'no-such-command: No such file'
	exits 126 vm -- "$TOP/COPYING"
}

@test "signal" {
	local pid status=0

	enter
	mkfifo fifo
	"$VM" --timeout 300 -- sh -c 'trap "echo caught; kill -USR1 $$" TERM
				      echo ready; sleep 1000 & wait' >fifo 3>&- &
	pid=$!
	{
		read -r _
		kill "$pid"
		same caught "$(cat)"
	} <fifo
	wait "$pid" || status=$?
	same USR1 "$(kill -l "$status")"
}

@test "shell on a terminal" {
	enter
	mkfifo keys
	exec {keys}<>keys
	VM=$VM SHELL=/bin/sh PS1='ready> ' script -qefc \
		'stty rows 31 cols 97; "$VM" --timeout 300' /dev/null <keys >out 3>&- &
	until grep -q 'ready> ' out; do
		kill -0 $!
		sleep 0.1
	done
	echo 'stty size; tty; uname -r; exit 5' >&"$keys"
	wait $! && die 'the exit status was lost'
	same 5 $?
	says out $'31 97\r'
	says out /dev/pts/0
	says out perf-counter
}

@test "warning" {
	enter
	exits 125 vm -- sh -c 'echo done; echo "<4>WARNING: planted" >/dev/kmsg'
	same 'done' "$(<out)"
	says err 'WARNING: planted'
	says err 'kernel gave a warning'
	exits 0 vm -- sh -c 'echo "<4>RETBleed: WARNING: the CPU is vulnerable" >/dev/kmsg'
}

@test "panic" {
	enter
	exits 125 vm -- sh -c 'echo c >/proc/sysrq-trigger'
	says err 'Kernel panic'
}

@test "timeout" {
	enter
	mkdir tmp work
	cd work
	# A busy host may take longer than that to boot.
	for seconds in 3 10 30 100; do
		TMPDIR=$PWD/../tmp exits 124 "$VM" --timeout $seconds -- \
			sh -c 'exec 5>here 6>"$TMPDIR/there"; echo a >&5; echo b >&6; echo; sleep 1000'
		says err "timed out after $seconds seconds"
		[[ ! -s out ]] || break
	done
	same 'a b' "$(<here) $(<../tmp/there)"
}

# With wakeup_count, an alarm that comes too early fails the suspend and is not lost.
@test "suspend" {
	enter
	echo before >file
	exits 0 vm --smp 2 -- sh -ec '
		echo deep >/sys/power/mem_sleep
		for delay in 2 5 20; do
			echo 0 >/sys/class/rtc/rtc0/wakealarm
			echo "$(cat /sys/power/wakeup_count)" >/sys/power/wakeup_count
			echo +$delay >/sys/class/rtc/rtc0/wakealarm
			echo mem >/sys/power/state && break
		done
		dmesg | grep -o "Waking up from system sleep state S3"
		cat file -; echo after >file; nproc' < <(echo input)
	same 'Waking up from system sleep state S3 before input 2' "$(xargs <out)"
	same after "$(<file)"
}

@test "moved and unprivileged" {
	local lib=lib/perf-counter-vm as_user=()

	enter
	mkdir -p bin "$lib" work
	cp "$VM" "$OUT/bin/perf-counter" bin/
	cp -rL "$OUT/$lib"/{qemu-system-x86_64,firmware,initramfs-x86_64,bzImage-default} "$lib/"
	ln -s ../bin/perf-counter-vm work/link
	chmod -R a+rwX .
	((EUID)) || as_user=(setpriv --reuid=60001 --regid=60001 --clear-groups)
	cd work

	exits 0 "${as_user[@]}" env PATH=/usr/bin:/bin ./link --timeout 300 -- \
		sh -ec 'id -u >made; test -O made; readlink -f "$(command -v perf-counter)"'
	same "0 ${PWD%/*}/bin/perf-counter" "$(<made) $(<out)"
	exits 125 ./link --kernel debug -- true
	says err 'bzImage-debug is not built or not installed'

	# An upgrade can replace the program while it runs.
	exec {old}<../bin/perf-counter-vm
	rm ../bin/perf-counter-vm
	exits 125 "/proc/self/fd/$old" --kernel debug -- true
	says err "${PWD%/*}/bin/../$lib/bzImage-debug"
}

@test "a simulated count is not called a stand-in" {
	enter
	exits 0 vm --simulate -- sh -ec 'perf-counter stat -e cycles:u,instructions:u true
		perf-counter stat -j -e cycles:u -o json true; perf-counter list hw >&2
		perf-counter record -e cycles:u true'
	perf-counter report >>err
	same 'cycles:u' "$(awk '/\(simulated\)/ { print $2 }' err)"
	says err '[Hardware event, simulated]'
	says err 'cycles:u is simulated'
	says err '(simulated, not a measurement)'
	[[ $(<err) != *stand-in* ]]
	jq -e '.modelled and .simulated' json
}
