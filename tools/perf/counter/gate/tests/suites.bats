#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
#
# A doubling, a speed-up and a harmless change under each harness, with its own defaults.

# shellcheck source=tools/perf/counter/gate/tests/suites.bash
. "$BATS_TEST_DIRNAME/suites.bash"

setup()
{
	enter
}

build_google()
{
	cp "$suites/google.cc" .
	[[ -z ${1-} ]] || echo 'std::string unused(5000, 0);' >>google.cc
	c++ -O2 -o bench google.cc -lbenchmark -pthread
}

build_go()
{
	cp "$suites/suite_test.go" .
	[[ -z ${1-} ]] || echo 'var unused = strings.Fields("a b c")' >>suite_test.go
	GOCACHE=$SCRATCH/go go test -c -o bench suite_test.go
}

# Debian's crates stand in for a registry.
build_criterion()
{
	cp "$suites/criterion.rs" suite.rs
	[[ -z ${1-} ]] || echo '#[used] static UNUSED: [u8; 5000] = [1; 5000];' >>suite.rs
	cat >Cargo.toml <<-'EOF'
		package = { name = "suite", version = "0.1.0", edition = "2021" }
		dependencies = { criterion = "*" }
		bin = [{ name = "suite", path = "suite.rs" }]
		profile.release.package."*".opt-level = 0
	EOF
	cargo build --quiet --release --offline --target-dir "$SCRATCH/target" \
		--config 'source.crates-io.replace-with = "debian"' \
		--config 'source.debian.directory = "/usr/share/cargo/registry"'
	cp "$SCRATCH/target/release/suite" bench
}

build_pytest()
{
	cp "$suites/test_suite.py" .
	[[ -z ${1-} ]] || echo 'unused = list(range(1000))' >>test_suite.py
}

@test "Google Benchmark" {
	gates_suite build_google spin ./bench
}

@test "go test" {
	gates_suite build_go spin ./bench -test.bench=.
}

@test "criterion" {
	gates_suite build_criterion spin ./bench --bench
}

@test "pytest-benchmark" {
	gates_suite build_pytest '' /usr/bin/python3 -m pytest -p no:cacheprovider
}
