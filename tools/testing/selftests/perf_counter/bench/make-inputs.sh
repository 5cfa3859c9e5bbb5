#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Usage: make-inputs.sh DIR
#
# Fills DIR with what the programs in programs.c work on. This would take many
# minutes in the emulator, so it is done beforehand.

set -euo pipefail

GOOGLETEST=/usr/src/googletest/googletest

c_source()
{
	local n

	for n in 3 5 7; do
		cat <<-EOF
		int search$n(const int *keys, int nr, int key)
		{
			int low = 0, high = nr;

			while (high - low > $n) {
				int middle = low + (high - low) / $n;

				if (keys[middle] > key)
					high = middle;
				else
					low = middle;
			}
			while (low < high && keys[low] != key)
				low++;
			return low;
		}
		EOF
	done
}

build_googletest_samples()
{
	printf '#include "%s.cc"\n' src/{gtest-all,gtest_main} samples/sample{1,{1,3,6}_unittest} |
		g++ -O2 -g -fno-omit-frame-pointer -pthread -I$GOOGLETEST{,/include} \
			-xc++ -o gtest -
}

# PostgreSQL refuses to run as root. The server has only a socket in its own directory.
make_database()
{
	local versions=(/usr/lib/postgresql/*/bin) as=()

	scratch=$(mktemp -d)
	trap 'rm -r "$scratch"' EXIT
	if ((!EUID)); then
		chown nobody "$scratch"
		as=(setpriv --reuid nobody)
	fi
	ln -sfn "${versions[-1]}" postgresql
	(cd "$scratch" && PATH=${versions[-1]}:$PATH "${as[@]}" sh -e >/dev/null) <<-'EOF'
		initdb -D db -U bench -A trust --no-locale --no-sync --wal-segsize=1
		printf '%s\n' "listen_addresses = ''" fsync=off autovacuum=off \
			shared_buffers=32MB >>db/postgresql.conf
		pg_ctl -D db -o "-k $PWD" start
		trap 'pg_ctl -D db stop' EXIT
		pgbench -h "$PWD" -U bench -i -q postgres 2>log || { cat log >&2; exit 1; }
	EOF
	tar -C "$scratch" -cf db.tar db
}

mkdir -p "${1:?which directory?}"
cd "$1"
c_source >source.c
cp "$(go env GOROOT)/src/net/http/h2_bundle.go" source.go
make_database
build_googletest_samples
