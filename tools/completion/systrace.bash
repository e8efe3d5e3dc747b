# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Completion for systrace. Commands, options and choices are asked of the program itself.

# _systrace_offer WORD...: those that begin as the caller's $cur does
_systrace_offer() {
	local word

	for word; do
		[[ $word != "$cur"* ]] || COMPREPLY+=("$word")
	done
}

_systrace_commands() {
	local line name names=()

	while IFS= read -r line; do
		[[ $line =~ ^\ \ ([a-z]+)\ \  ]] && name=${BASH_REMATCH[1]} && names+=("$name")
	done < <("$program" --help 2>/dev/null)
	_systrace_offer "${names[@]}" "$@"
}

_systrace_files() {
	compopt -o filenames 2>/dev/null
	mapfile -t COMPREPLY < <(compgen -f -- "$cur")
}

# _systrace_value OPTION PLACEHOLDER
_systrace_value() {
	local words refusal before=${cur%"${cur##*,}"}

	case $2 in
	FILE | PATH | GLOB) _systrace_files ;;
	USER) mapfile -t COMPREPLY < <(compgen -u -- "$cur") ;;
	PID* | TID*)
		words=(/proc/[0-9]*)
		_systrace_offer "${words[@]#/proc/}"
		;;
	CGROUP)
		compopt -o nospace 2>/dev/null
		mapfile -t COMPREPLY < <(cd /sys/fs/cgroup 2>/dev/null && compgen -d -S / -- "$cur")
		;;
	KEYS)
		# The options so far decide which table it is. "help" keeps anything from running.
		compopt -o nospace 2>/dev/null
		mapfile -t words < <("$program" "${COMP_WORDS[@]:1:option_at-1}" --columns help 2>/dev/null |
			sed -n 's/^  \([^ ]*\) .*/\1/p')
		_systrace_offer "${words[@]/#/$before}"
		;;
	*)
		# A wrong choice is answered with the right ones. --help keeps anything from running.
		refusal=$("$program" "$command" "$1" '?' --help 2>&1 >/dev/null)
		[[ $refusal == *'one of: '* ]] || return 0
		IFS=', ' read -ra words <<<"${refusal#*one of: }"
		_systrace_offer "${words[@]}"
		;;
	esac
}

_systrace() {
	local program=$1 cur=${COMP_WORDS[COMP_CWORD]} command=${COMP_WORDS[1]}
	local line name i runs='' option='' option_at ended=''
	local flag='^  (-[[:alnum:]]|  )[, ]? ?(--[a-z-]+)?( ([A-Z][^ ]*))?'
	local -A values=()

	COMPREPLY=()
	if ((COMP_CWORD == 1)); then
		_systrace_commands help --help --version
		return
	elif [[ $command == help ]]; then
		_systrace_commands
		return
	fi
	while IFS= read -r line; do
		[[ $line != Usage:*' CMD '* ]] || runs=1
		[[ $line =~ $flag ]] || continue
		for name in "${BASH_REMATCH[@]:1:2}"; do
			[[ $name != -* ]] || values[$name]=${BASH_REMATCH[4]}
		done
	done < <("$program" help "$command" 2>/dev/null)

	# $option is the one that still lacks its value.
	for ((i = 2; i <= COMP_CWORD; i++)); do
		name=${COMP_WORDS[i]}
		if [[ $option ]]; then
			((i == COMP_CWORD)) || [[ $name == = ]] || option=''
		elif [[ $name == -* && ! $ended ]]; then
			((i < COMP_CWORD)) || break
			[[ $name != -- ]] || ended=1
			[[ ! ${values[$name]-} ]] || option=$name option_at=$i
		elif [[ $runs ]]; then
			if declare -F _command_offset >/dev/null; then
				_command_offset $i
			elif ((i == COMP_CWORD)); then
				mapfile -t COMPREPLY < <(compgen -c -- "$cur")
			else
				_systrace_files
			fi
			return
		fi
	done
	if [[ $option ]]; then
		cur=${cur#=}
		_systrace_value "$option" "${values[$option]}"
	elif [[ $cur == -* ]]; then
		_systrace_offer "${!values[@]}"
	else
		_systrace_files
	fi
}

complete -F _systrace systrace
