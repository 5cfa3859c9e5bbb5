# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# A command for plans; see scripts/run-tests.

# selftests JOB KERNEL BITS MODEL TESTS [OPTION | VAR=VALUE]...
#
# TESTS is an extended regular expression for the programs' names. Each OPTION
# is one word for perf-counter-vm, and overrides what is given here.
selftests()
{
	local job=$1 kernel=$2 dir=out/selftests/$3 model=$4 word source name
	local options=(--kernel "$kernel" --pmu "$model" --smp 4) programs=() last=()
	local settings=(PMU="$model" TRACE_MODULE="out/selftests/modules/$kernel/trace-events-sample.ko"
			VCPU_MODULE="out/selftests/modules/$kernel/fake_vcpu.ko"
			IO_MODULE="out/selftests/modules/$kernel/io_wait.ko")

	for word in "${@:6}"; do
		case $word in
		--skid=*)	options+=("$word") settings+=(SKID="${word#*=}") ;;
		--*)		options+=("$word") ;;
		*)		settings+=("$word") ;;
		esac
	done

	for source in tools/testing/selftests/perf_counter/*_test.c; do
		name=${source##*/}
		name=${name%_test.c}
		[[ $name =~ ^($5)$ ]] || continue
		case $name in
		# Lockdown lasts until the next boot, and closes debugfs.
		lockdown)	last+=("$dir/${name}_test") ;;
		*)		programs+=("$dir/${name}_test") ;;
		esac
	done
	[[ $kernel != debug ]] || programs+=(out/tests/scripts/debug_test)

	guest "$job" "${options[@]}" -- "${settings[@]}" "${programs[@]}" "${last[@]}"
}
