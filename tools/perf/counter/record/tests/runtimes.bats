# SPDX-License-Identifier: GPL-2.0
#
# perf-counter record on the runtimes that compile code as they run.

# shellcheck source=tools/perf/counter/report/tests/lib.sh
. "$BATS_TEST_DIRNAME/../../report/tests/lib.sh"

# Runs in the guest.
make_recordings()
{
	sample()
	{
		perf-counter record -q -g -e instructions:u -c 1000003 -o "$1.data" "${@:2}"
	}

	sample node node --no-turbo-inlining calls.js
	sample node-jit --jit node --no-turbo-inlining calls.js
	sample node-dump node --no-turbo-inlining --perf-prof --interpreted-frames-native-stack calls.js
	JITDUMPDIR=$PWD sample llvm --pause lli -jit-kind=mcjit calls.ll
	sample java java -XX:-Inline Calls
	sample java-jit --jit java -XX:-Inline Calls
	sample java-map java -XX:-Inline -XX:+UnlockDiagnosticVMOptions -XX:+DumpPerfMapAtExit Calls
}

setup()
{
	cd "$SCRATCH"
}

setup_file()
{
	setup
	cat >calls.js <<-'EOF'
		function leaf(n) { let sum = 0; while (n--) sum = sum * 3 + n | 0; return sum }
		function middle(n) { return leaf(n) + 1 }
		function outer(n) { return middle(n) + 1 }
		for (let i = 0; i < 200000; i++) outer(200)
	EOF
	cat >Calls.java <<-'EOF'
		class Calls {
			static int total;
			static int leaf(int n) { int sum = 0; while (n-- > 0) sum = sum * 3 + n; return sum; }
			static int middle(int n) { return leaf(n) + 1; }
			static int outer(int n) { return middle(n) + 1; }
			public static void main(String[] a) { for (int i = 0; i < 400000; i++) total += outer(200); }
		}
	EOF
	javac Calls.java
	clang -xc -S -emit-llvm -fomit-frame-pointer -o calls.ll - <<-'EOF'
		int leaf(int n) { int sum = 0; while (n--) sum = sum * 3 + n; return sum; }
		int middle(int n) { return leaf(n) + 1; }
		int outer(int n) { return middle(n) + 1; }
		int main(void) { for (int i = 0; i < 200000; i++) outer(200); }
	EOF
	perf-counter-vm --smp 2 --discard-tmp --timeout 900 -- \
		bash -exc "$(declare -f make_recordings); make_recordings" </dev/null 2>guest.log ||
		die "the guest failed: $(tail guest.log)"
}

@test "report says which flags would name the code" {
	has "$(stacks node 2>&1)" 'Node has not named its code; run it with --perf-basic-prof'
	has "$(stacks java 2>&1)" -XX:+DumpPerfMapAtExit
}

@test "functions have their names and callers" {
	local name in_leaf

	for name in node-jit node-dump java-jit llvm; do
		stacks $name
		in_leaf=$(samples_with '.*leaf[^;]*')
		((in_leaf > 100))
		near "$in_leaf" $((in_leaf / 10)) \
			"$(samples_with '[^;]*;[^[].*outer[^;]*;[^;]*middle[^;]*;[^;]*leaf[^;]*')"
	done
}

# All of Java's interpreted functions have one name.
@test "without frame pointers, a chain is right or marked" {
	stacks java-map
	(($(samples_with '.*leaf[^;]*') > 100))
	wanted=$(samples_with 'java;[^[].*leaf[^;]*')
	same "$wanted" "$(samples_with \
		'java;[^[].*(outer|Interpreter)[^;]*;[^;]*(middle|Interpreter)[^;]*;[^;]*leaf[^;]*')"
}
