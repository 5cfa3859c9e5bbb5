# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034,SC2016 # for those who source us; other languages' text
#
# Small programs in several languages, for the gate's slow tests and its benchmark.

programs=$(realpath "${BASH_SOURCE[0]%/*}/programs")

# workload NAME: make it in the current directory, and set the array "command".
workload()
{
	command=("./$1")
	"make_$1"
}

make_threads()
{
	cc -O2 -pthread -o threads "$programs/restless.c"
}

make_sorting()
{
	g++ -O2 -x c++ -o sorting - <<-'EOF'
		#include <algorithm>
		#include <string>
		#include <unordered_map>
		#include <vector>
		int main() {
			std::vector<unsigned> numbers(300000);
			std::unordered_map<std::string, int> seen;
			unsigned next = 1;
			for (auto &number : numbers) number = next = next * 69069 + 1;
			std::sort(numbers.begin(), numbers.end());
			for (auto number : numbers) seen[std::to_string(number % 30011)]++;
			return seen.empty();
		}
	EOF
}

make_matrix()
{
	cc -O2 -x c -o matrix - <<-'EOF'
		enum { N = 192 };
		double left[N][N], right[N][N], product[N][N];
		int main(void) {
			for (int i = 0; i < N * N; i++) left[i / N][i % N] = right[i % N][i / N] = 1.0 / (i + 1);
			for (int row = 0; row < 64 * N; row++)
				for (int k = 0; k < N; k++)
					for (int j = 0; j < N; j++) product[row % N][j] += left[row % N][k] * right[k][j];
			return product[1][1] < 0;
		}
	EOF
}

make_rust()
{
	rustc -O -o rust - <<-'EOF'
		fn main() {
			let words: std::collections::HashSet<_> = (0..50000).map(|n| (n % 9973).to_string()).collect();
			println!("{}", words.iter().next().unwrap());
		}
	EOF
}

make_python()
{
	command=(/usr/bin/python3 -c 'print(next(iter({str(n % 9973) for n in range(200000)})))')
}

make_perl()
{
	command=(perl -e '$seen{$_ % 9973}++ for 1 .. 50000; print +(keys %seen)[0], rand')
}

make_node()
{
	command=(node -e 'const seen = new Set();
		for (let n = 0; n < 300000; n++) seen.add("w" + n % 9973);
		console.log(seen.size, Math.random(), Date.now())')
}

make_java()
{
	cat >Words.java <<-'EOF'
		class Words {
			public static void main(String[] arguments) {
				java.util.Set<String> seen = new java.util.HashSet<>();
				for (int n = 0; n < 300000; n++) seen.add(Integer.toString(n % 9973));
				System.out.println(seen.size() + Math.random());
			}
		}
	EOF
	javac Words.java
	command=(java Words)
}

make_xz()
{
	seq 200000 >numbers
	command=(xz -T1 -c numbers)
}

make_pipeline()
{
	command=(sh -c 'seq 30000 | shuf | sort | gzip | wc -c')
}

make_server()
{
	command=(perl -MIO::Socket::IP -e '
		$server = IO::Socket::IP->new(LocalHost => "127.0.0.1", Listen => 1) or die $@;
		if (!fork) { $peer = $server->accept; print $peer $_ while <$peer>; exit }
		$peer = IO::Socket::IP->new(PeerHost => "127.0.0.1", PeerPort => $server->sockport);
		print $peer "$_\n" and <$peer> eq "$_\n" or die for 1 .. 200')
}

# debian_program NAME: set "command" to a run of it, on files in the current directory.
debian_program()
{
	if [[ ! -e text ]]; then
		head -c 2000000 <(cat /usr/include/linux/[a-m]*.h) >text
		head -c 500000 text >short
	fi
	case $1 in
	gzip)	command=(gzip -c text) ;;
	bzip2)	command=(bzip2 -c short) ;;
	xz)	command=(xz -T1 -2 -c short) ;;
	zstd)	command=(zstd -q --single-thread -9 -c text) ;;
	sort)	command=(sort --parallel=1 text) ;;
	sed)	command=(sed -E 's/([a-z]+)_([a-z]+)/\2_\1/g' short) ;;
	sha512sum) command=(sha512sum text text text text text text text text) ;;
	perl)	command=(perl -ne '$seen{$_}++ for split; END { print scalar keys %seen }' text) ;;
	python)	command=(/usr/bin/python3 -c 'import difflib
print(difflib.SequenceMatcher(None, *[open("text").read(n).split() for n in (40000, 50000)]).ratio())') ;;
	sqlite)	command=(sqlite3 :memory: 'create table t(a primary key, b);
			with recursive n(i) as (select 1 union all select i + 1 from n where i < 30000)
			insert into t select i * 7919 % 100003, hex(i) from n;
			select count(distinct b) from t') ;;
	jq)	command=(jq -R 'split(" ") | length' short) ;;
	bash)	command=(bash -c 'for ((i = 0; i < 15000; i++)); do x=${i//1/2}; done') ;;
	awk)	command=(awk '{ for (i = 1; i <= NF; i++) seen[$i]++ } END { print NR }' text) ;;
	grep)	command=(grep -ciE '[a-z]+_[0-9]+.*\<(0x)?[0-9a-f]{2,}' text) ;;
	gcc)	command=(gcc -O2 -S -o /dev/null "$programs/restless.c") ;;
	objdump) command=(objdump -d /usr/bin/gzip) ;;
	git)	command=(git hash-object text text text text) ;;
	ptx)	command=(ptx short) ;;
	esac
}
