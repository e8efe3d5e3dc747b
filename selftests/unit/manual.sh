#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The man pages and the completions cover all that the program, the module and the library offer.
. "$(dirname "$0")/../lib/testlib.sh"
cd "$(dirname "$0")/../.." || exit
require_programs groff zsh

mapfile -t commands < <(sed -n '/define COMMANDS/,/^$/s/.*\tX(\([a-z]*\)).*/\1/p' tools/cli/commands/command.h)
((${#commands[@]} > 10)) || die 'found no commands'

flags_of() { systrace "$1" --help | grep -oE '^  (-[[:alnum:]](, --[a-z-]+)?|    --[a-z-]+)' | grep -oE -- '-[[:alnum:]-]+'; }
page() { groff -man -Tascii -P-cbou -rLL=2000n "docs/man/$1"; }

# covers NAME TEXT WORD...: each word is in the text
covers() {
	local word missing=''

	(($# > 2)) || die "nothing to look for in: $1"
	for word in "${@:3}"; do
		[[ " $2 " == *[^[:alnum:]_-]"$word"[^[:alnum:]_-]* ]] || missing+=" $word"
	done
	check_equal "$1" '' "$missing"
}

# bash_offers WORD...: the last is being typed
bash_offers() {
	COMP_WORDS=(systrace "$@") COMP_CWORD=$#
	_systrace systrace
	echo "${COMPREPLY[*]}"
}

# What the function hands to zsh's completion system.
zsh_offers() {
	# shellcheck disable=SC2016
	zsh -fc '_describe() { print -l -- ${${(P)2}%%:*} }; _arguments() { print -l -- ${${@%%\[*}#\*} }
		words=(systrace "$@") CURRENT=$(($# + 1)); . tools/completion/_systrace' - "$@"
}

# shellcheck source=tools/completion/systrace.bash
. tools/completion/systrace.bash
manual=$(page systrace.1)
covers '--help lists the commands' "$(systrace --help)" "${commands[@]}"
covers 'bash completes them' "$(bash_offers '')" "${commands[@]}"
covers 'zsh completes them' "$(zsh_offers '')" "${commands[@]}"
for command in "${commands[@]}"; do
	mapfile -t flags < <(flags_of "$command")
	check_match "$command has examples" $'\nExamples:\n.*systrace '"$command" "$(systrace "$command" --help)"
	covers "the man page has the flags of $command (see scripts/update-man)" \
		"$(sed -n "/^OPTIONS/,/^COMMANDS/p; /^   $command\$/,/^ \{0,3\}[a-zA-Z]/p" <<<"$manual")" "${flags[@]}"
	covers "bash completes the flags of $command" "$(bash_offers "$command" -)" "${flags[@]}"
	covers "zsh completes the flags of $command" "$(zsh_offers "$command" -)" "${flags[@]}"
done
check_equal 'bash completes a choice' 'klock kwait' "$(bash_offers time -v --sort k)"
check_equal 'bash completes a column of the chosen view' 'fd,cloexec' "$(bash_offers io --fds --columns fd,cloe)"
check_match 'zsh too' ' cloexec ' "$(zsh -fc '_arguments() { _systrace_columns }; compset() { }; compadd() { print -r -- $@ }
	words=(systrace io --fds --columns "") CURRENT=5; . tools/completion/_systrace')"
check_equal 'bash completes a file' VERSION "$(bash_offers why -i VERSIO)"
check_equal "bash leaves a command's options alone" '' "$(bash_offers time -o x make --js)"

mapfile -t names < <(grep -rhoP 'MODULE_PARM_DESC\(\K\w+' kmod)
covers "the module's page has its parameters" "$(page systrace.4)" "${names[@]}"
mapfile -t names < <(grep -rhoP '^\tsystrace_\w+' --include='*.map' tools/lib | tr -d '\t')
covers "the library's page has its functions" "$(page libsystrace.3)" "${names[@]}"
check_equal 'the pages have no markup errors' '' "$(for name in docs/man/*; do groff -t -man -ww -z "$name" 2>&1; done)"
finish
