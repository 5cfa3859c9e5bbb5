# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# bash completion for perf-counter-vm

_perf_counter_vm()
{
	local cur=${COMP_WORDS[COMP_CWORD]} option='' words i

	# Find the option that the cursor gives a value to, or else the command.
	for ((i = 1; i <= COMP_CWORD; i++)); do
		case $option,${COMP_WORDS[i]} in
		?*,=) ;;
		?*,*) ((i == COMP_CWORD)) || option= ;;
		,--) ((i == COMP_CWORD)) || { _command_offset $((i + 1)); return; } ;;
		,--user | ,--icount | ,--discard-tmp | ,--help | ,--repeatable | ,--simulate) ;;
		,--svm | ,--no-snapshot | ,--version) ;;
		,-*) ((i == COMP_CWORD)) || option=${COMP_WORDS[i]} ;;
		*) _command_offset "$i"; return ;;
		esac
	done
	[[ $cur != = ]] || cur=

	case $option in
	'')
		words='--append --discard-tmp --env --help --hide --icount --kernel --memory
			--no-snapshot --pmu --repeatable --seed --simulate --skid --smp --svm
			--timeout --user --version'
		;;
	--pmu)
		words='intel-v4 intel-v2 intel-v5 intel-v6 intel-hybrid amd-k7 amd-15h amd-core
			amd-v2 amd-zen5 intel-tsx none intel-v1 intel-fake host'
		;;
	--kernel)
		words='default debug distro i386'
		compopt -o default 2>/dev/null
		;;
	--hide)
		compopt -o default 2>/dev/null
		return
		;;
	*)
		return
		;;
	esac
	mapfile -t COMPREPLY < <(compgen -W "$words" -- "$cur")
}

complete -F _perf_counter_vm perf-counter-vm
