# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# bash completion for perf-counter. The commands and their options come from --help.

_perf_counter_events()
{
	local word=${COMP_LINE:0:COMP_POINT} before typed names name

	# Bash has split the word at its colons, so take it from the line.
	word=${word##*[ =]}
	typed=${word##*[,\{]}
	before=${word%"$typed"}

	# A host with no PMU lacks these, but the guest of perf-counter-vm has them.
	names=$({
		printf '%s\n' cycles instructions branches branch-misses cache-{references,misses}
		"${COMP_WORDS[0]}" list --raw-dump 2>/dev/null
	} | sort -u)
	for name in $names; do
		name=$before$name
		[[ $name != "$word"* ]] || COMPREPLY+=("${name#"${word%"${word##*:}"}"}")
	done
}

# The last name of a list, one directory at a time.
_perf_counter_cgroups()
{
	local root=/sys/fs/cgroup typed=${1##*,} directory

	[[ ! -d $root/unified ]] || root+=/unified
	for directory in "$root/$typed"*/; do
		directory=${directory%/}
		[[ ! -d $directory ]] || COMPREPLY+=("${1%"$typed"}${directory#"$root/"}")
	done
	compopt -o filenames -o nospace 2>/dev/null || true
}

_perf_counter()
{
	local cur=${COMP_WORDS[COMP_CWORD]} option='' words help word i

	COMPREPLY=()
	if ((COMP_CWORD == 1)) || [[ ${COMP_WORDS[1]} == help ]]; then
		words=$("${COMP_WORDS[0]}" --help | sed -n 's/^  \([a-z]\+\) .*/\1/p')
		mapfile -t COMPREPLY < <(compgen -W "$words help" -- "$cur")
		return
	fi
	help=$("${COMP_WORDS[0]}" "${COMP_WORDS[1]}" --help 2>/dev/null) || return 0

	# Find the option that the cursor gives a value to, or else the command.
	for ((i = 2; i < COMP_CWORD; i++)); do
		word=${COMP_WORDS[i]}
		if [[ $word == [:=] || ${COMP_WORDS[i + 1]} == : && $option ]]; then
			continue
		elif [[ $option ]]; then
			option=
		elif [[ $word == -?* && $word != -- ]]; then
			[[ ! $help =~ \ "$word"(,\ --[a-z-]+)?[\ =][A-Z] ]] || option=$word
		elif [[ ${COMP_WORDS[1]} != list ]]; then
			break
		fi
	done
	[[ $cur != = ]] || cur=

	case $option,$cur,${COMP_WORDS[1]} in
	-e,* | --event,*)
		_perf_counter_events
		return
		;;
	-p,* | --pid,* | --tid,*)
		words=$(cd /proc && echo [0-9]*)
		;;
	-G,* | --cgroup,* | --for-each-cgroup,*)
		_perf_counter_cgroups "$cur"
		return
		;;
	--call-graph,*)
		words='fp dwarf'
		;;
	-*)
		compopt -o default 2>/dev/null
		return 0
		;;
	,[!-]*,list | ,,list)
		words='hw sw tool pmu model tracepoint'
		;;
	*)
		if ((i < COMP_CWORD)) || [[ $cur != -* ]]; then
			[[ ${COMP_WORDS[i]} != -- ]] || i=$((i + 1))
			if declare -F _command_offset >/dev/null; then
				_command_offset "$i"
			else
				compopt -o default 2>/dev/null
			fi
			return 0
		fi
		words=$(grep -oE -- '--[a-z][a-z-]+' <<<"$help --help" | sort -u)
		;;
	esac
	mapfile -t COMPREPLY < <(compgen -W "$words" -- "$cur")
}

complete -F _perf_counter perf-counter
