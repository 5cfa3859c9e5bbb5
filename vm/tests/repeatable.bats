#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# shellcheck disable=SC2016 # the guest's shell expands these
#
# perf-counter-vm --repeatable. The gate's tests check that the counts repeat.

# shellcheck source=vm/tests/launcher.bash
. "$BATS_TEST_DIRNAME/launcher.bash"

setup()
{
	enter
}

# Its input never ends, which must not matter to a command that does not read it.
@test "fixed surroundings" {
	mkdir bin
	touch z hidden a
	mkfifo bin/silent
	printf '%s\n' '#!/bin/sh' 'echo "$0" "$KEPT" "$SET" "${LOST-unset}" $(ls) $(umask)' \
		'sleep 86400; date +%FT%T; hostname; stat -c %y .' >bin/program
	chmod +x bin/program
	umask 077
	PATH=bin:$PATH KEPT=1 LOST=1 exits 0 \
		vm --repeatable --env KEPT --env SET=a=b --hide hidden -- program <>bin/silent
	same './bin/program 1 a=b unset a bin z 0022
2035-01-02T00:00:00
localhost
2035-01-01 00:00:00.000000000 +0000' "$(<out)"
}

@test "a hidden file stays so when it is replaced, or is only made later" {
	mkdir dir
	touch dir/old dir/shown
	exits 0 vm --repeatable --hide dir/old --hide dir/new -- \
		sh -c 'touch dir/new next; mv next dir/old; ls dir' </dev/null
	same shown "$(<out)"
}

# Python, for one, counts more or less by these. The hash is Bernstein's, of "./a".
@test "what stored baselines depend on stays" {
	local hash=$((((5381 * 33 + 46) * 33 + 47) * 33 + 97))

	touch a
	exits 0 vm --repeatable -- sh -c 'stat -c "%i %o" a; stat -c %o -' </dev/null
	same "$((2 * (2 ** 29 + hash) + 3)) 262144 262120" "$(xargs <out)"
}

# bash reads ahead in a file, and seeks back.
@test "streams" {
	head -c 1500000 /dev/urandom >data
	exits 0 vm --repeatable -- bash -c 'read -r line; echo "$line" >&2; cat' \
		< <(echo first; cat data)
	same first "$(<err)"
	cmp data out
}

@test "a signal does not interrupt a short getrandom" {
	cc -x c -o random - <<-'EOF'
		#include <signal.h>
		#include <sys/random.h>
		#include <sys/time.h>
		static void tick(int sig) {}
		int main(void)
		{
			char bytes[256];
			sigaction(SIGALRM, &(struct sigaction){ .sa_handler = tick }, 0);
			setitimer(ITIMER_REAL, &(struct itimerval){ { 0, 100 }, { 0, 100 } }, 0);
			for (int i = 0; i < 5000; i++)
				if (getrandom(bytes, sizeof(bytes), 0) != sizeof(bytes))
					return 1;
		}
	EOF
	exits 0 vm --repeatable -- ./random
}

@test "reader leaves" {
	{ vm --repeatable -- yes </dev/null || echo $? >status; } | head -n 1 >out
	same 'y 141' "$(<out) $(<status)"
}
