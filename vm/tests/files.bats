#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# shellcheck disable=SC2016 # the guest's shell expands these
#
# The guest's files. Wherever it can be, the host itself is the referee.

# shellcheck source=vm/tests/launcher.bash
. "$BATS_TEST_DIRNAME/launcher.bash"

steps=$OUT/tests/vm/file_steps
sharing=$OUT/tests/vm/file_sharing

# The current directory is work/, and ../tmp/ is a temporary one.
setup()
{
	enter
	mkdir host tmp work
	export TMPDIR=$PWD/tmp
	cd work || return
}

# describe DIR: all of its tree but the dates and what a file system decides.
describe()
(
	cd "$1"
	find . -mindepth 1 \( -type d -printf '%p %M\n' -o -printf '%p %M %n %s %l\n' \) | sort
	find . -type f -print0 | sort -z | xargs -0r cksum
)

# as_on_host SCRIPT [OPTION]...: given a directory of each kind, the script must print
# and leave what it does on the host.
as_on_host()
{
	local dir

	rm -rf ../host/tree tree ../tmp/tree
	mkdir ../host/tree tree ../tmp/tree
	sh -ec "$1" sh ../host/tree >../host/said
	describe ../host/tree >../host/left
	[[ -s ../host/said && -s ../host/left ]]
	exits 0 vm "${@:2}" -- sh -ec 'for dir in . ../tmp; do sh -ec "$0" sh $dir/tree >$dir/said; done' "$1"
	silent cat err
	for dir in . ../tmp; do
		diff ../host/said "$dir/said" | head
		describe "$dir/tree" | diff ../host/left -
	done
}

# await FILE: until the guest in the background has made it.
await()
{
	until [[ -e $1 ]]; do
		kill -0 $!
		sleep 0.05
	done
}

@test "random steps" {
	as_on_host "for seed in \$(seq ${SEED:-1} $((${SEED:-1} + 5))); do
		mkdir \$1/\$seed; '$steps' \$seed 3000 \$1/\$seed; done" --smp 2
}

@test "random steps of a repeatable guest" {
	as_on_host "NO_ATTRIBUTES=1 '$steps' 11 5000 \$1" --repeatable
}

@test "random steps under the checkers of the debug kernel" {
	as_on_host "'$steps' 12 2000 \$1" --kernel debug --smp 2
}

# That kernel runs no shell of the host's.
@test "random steps of a 32-bit kernel" {
	"${steps}32" 13 5000 ../host >../said
	exits 0 vm --kernel i386 --pmu amd-k7 -- "${steps}32" 13 5000 ../tmp
	diff ../said out | head
	describe ../host >../left
	describe ../tmp | diff ../left -
}

@test "git" {
	export GIT_CONFIG_GLOBAL=/dev/null GIT_{AUTHOR,COMMITTER}_{NAME=x,EMAIL=x@example.com} \
	       GIT_{AUTHOR,COMMITTER}_DATE='2020-01-01 00:00 +0000'
	# The index has inode numbers and dates in it.
	as_on_host 'cd $1; git init -q -b main --template=; seq 1000 >a; git add .; git commit -qm one
		git checkout -qb side; git mv a b; ln -s b c; git add .; git commit -qm two
		git checkout -q main; echo more >>a; git commit -qam three; git merge -q -m four side
		git -c pack.threads=1 gc -q --prune=now; git fsck; git status -s; git log --format=%H
		rm .git/index'
}

@test "sqlite" {
	as_on_host 'cd $1; for mode in delete truncate wal; do sqlite3 $mode.db "
		pragma journal_mode = $mode; pragma mmap_size = 1000000; create table t (x);
		insert into t select value from generate_series(1, 20000);
		begin; delete from t; rollback; delete from t where x % 3; vacuum;
		select sum(x) from t; pragma integrity_check"; done'
}

@test "parallel make" {
	printf '%s\n' 'all: $(foreach n,1 2 3 4 5 6,f$n.o); ar rcD all.a $^; sort -o log log' \
		'f%.c:; echo "int f$*(void) { return $*; }" >$@; seq -f $*-%g 50 | xargs -n1 >>log' \
		>../Makefile
	as_on_host "make -s -j4 -C \$1 -f '${PWD//\'/\'\\\'\'}/../Makefile' 2>&1; wc -l <\$1/log" --smp 2
}

@test "two guests and the host share appends, locks and a mapping" {
	local count=("$sharing" count file 3 300)

	truncate -s 4096 file
	vm -- "${count[@]}" 3>&- &
	vm --smp 2 -- "${count[@]}" 3>&- &
	timeout 300 "${count[@]}"
	wait -n
	wait -n
	same '6 9000000 900 900' "$(od -An -tu8 -N32 file | xargs)"
	diff <(seq 0 299 | sed 'p;p') <(sort -n file.log)
}

@test "two guests and the host share a database" {
	local add=(sqlite3 -cmd '.timeout 200000' data.db '.read add.sql')

	sqlite3 data.db 'pragma journal_mode = wal; create table t (x); insert into t values (0)'
	{
		echo '.system touch ready.$(mktemp -u XXXXXX); until [ $(ls ready.* | wc -l) = 3 ]; do sleep 0.1; done'
		printf 'update t set x = x + 1;\n%.0s' {1..200}
	} >add.sql
	vm -- "${add[@]}" 3>&- &
	vm -- "${add[@]}" 3>&- &
	timeout 300 "${add[@]}"
	wait -n
	wait -n
	same '600 ok' "$(sqlite3 data.db 'select x from t; pragma integrity_check' | xargs)"
}

@test "a wait for the host's lock can be given up" {
	exec {lock}>lock
	flock "$lock"
	vm -- sh -c 'flock -n lock echo wrong; flock -w 0.2 lock echo wrong; touch waiting
		flock lock cat lock' >out 3>&- {lock}>&- &
	await waiting
	echo released >&"$lock"
	exec {lock}>&-
	wait $!
	same released "$(<out)"
}

@test "processes of the guest find a deadlock, and share a mutex" {
	truncate -s 4096 one two
	exits 0 vm -- sh -ec '"$0" deadlock one; "$0" take-turns two' "$sharing"
	same 'EDEADLK 40' "$(xargs <out)"
}

@test "the host's changes show at once, and FIFOs reach it" {
	mkfifo there back
	echo old | tee file >removed
	cp /bin/true program
	vm -- sh -c 'cat file removed; ./program; ls added; echo >back; cat there file; ls added removed
		./program || echo failed' >out 2>/dev/null 3>&- &
	timeout 300 cat back
	echo new >file
	cat /bin/false >program
	mv removed added
	timeout 300 sh -c 'echo go >there'
	wait $!
	same 'old old go new added failed' "$(xargs <out)"
}

@test "a mapping larger than memory, which others then need" {
	touch file ../host/file
	"$sharing" number-pages ../host/file 35000
	exits 0 vm --memory 128 -- sh -ec '"$0" number-pages file 35000
		dd if=/dev/zero of=/dev/null bs=70M count=1' "$sharing"
	cmp ../host/file file
}

@test "a killed guest has lost no write, store or output" {
	truncate -s 10 mapped
	mkfifo fifo
	"$VM" --timeout 300 -- sh -c 'exec 5>file 6>../tmp/file; echo a >&5; echo b >&6; echo c >&2
		"$0" poke mapped 5 </dev/ptmx' "$sharing" >fifo 2>err 3>&- &
	read -r _ <fifo
	kill -KILL $!
	wait $! || :
	same 'a b c x' "$(cat file ../tmp/file err mapped | tr -d '\0' | xargs)"
}

@test "a mapped file that the host cuts short ends the run" {
	truncate -s 10 file
	mkfifo go fifo
	vm -- "$sharing" poke file 5 <>go >fifo 2>err 3>&- &
	read -r _ <fifo
	truncate -s 0 file
	echo >go
	wait $! && die 'the store went nowhere'
	says err 'mapped file that has been cut off'
}

@test "a full disk" {
	mkdir small
	export VM sharing
	unshare -rm bash -ec 'mount -t tmpfs -o size=300k none small; cd small
		truncate -s 1M sparse
		"$VM" --timeout 300 -- sh -c "dd if=/dev/zero of=file bs=70000; fallocate -l 1M more
			\"\$sharing\" poke sparse 500000; echo \$?" || :
		stat -c %s file' >out 2>err </dev/null
	same "$((128 + $(kill -l BUS))) 307200" "$(xargs <out)"
	says err '307200 bytes'
	says err 'fallocate failed: No space left'
}

@test "all else is read-only" {
	local outside=/usr/written-by-guest

	exits 0 vm -- sh -c 'mount -o remount,rw /; touch "$0"; mv err "$0"; chmod u+r /usr
		test -w /usr || echo no; echo x >/dev/shm/left' "$outside"
	same 'no 3' "$(<out) $(grep -c Read-only err)"
	says err '/dev/shm is the guest'
	[[ ! -e $outside ]]
}

@test "temporary files can be discarded" {
	echo host >../tmp/old
	exits 0 vm --discard-tmp -- sh -ec 'echo guest | tee here ../tmp/new >>../tmp/old
		cat ../tmp/*; rm ../tmp/old'
	same 'guest host guest, old, host guest' "$(xargs <out), $(ls ../tmp), $(cat ../tmp/old here | xargs)"
}

@test "a temporary directory in /dev/shm is the host's" {
	TMPDIR=$(mktemp -d /dev/shm/files.XXXXXX)
	vm -- sh -c 'echo kept >$TMPDIR/file' || :
	mv "$TMPDIR" moved
	same kept "$(<moved/file)"
}

@test "no date is left in the future" {
	local dates='echo >a; sleep 1; cp -p a b; touch -d "$(date)" c ../tmp/c; tar -c b | tar -xC ../tmp
		touch -d @1000000000 old; [ c -nt a ] && [ ! b -nt a ] && echo ordered'

	exits 0 vm --repeatable -- sh -ec "$dates"
	same ordered "$(<out)"
	exits 0 vm -- sh -ec 'date -s tomorrow; touch -d "$(date)" d'
	silent find .. -newermt "@$((EPOCHSECONDS + 1))"
	same 1000000000 "$(stat -c %Y old)"
}

@test "more files than the emulator has descriptors" {
	seq 1500 | xargs touch
	ulimit -n 200
	exits 0 vm -- sh -c 'cat [0-9]*; ls -l [0-9]* | wc -l'
	same '1500 ' "$(<out) $(<err)"
}

@test "a 32-bit program without large files lists a directory" {
	cc -m32 -x c -o list - <<-'EOF'
		#include <dirent.h>
		int main(void)
		{
			DIR *dir = opendir("../tmp");
			int entries = 0;
			while (readdir(dir))
				entries++;
			return entries;
		}
	EOF
	touch ../tmp/{a,b,c}
	exits 5 vm -- ./list
}
