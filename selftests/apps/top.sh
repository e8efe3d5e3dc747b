#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# systrace top on a real terminal: each key, and resizing. Then Ctrl-C and colour in a report.
. "$(dirname "$0")/../lib/testlib.sh"
require_programs tmux
module_load
export LANG=C.UTF-8

terminal() { tmux -f /dev/null -S "$scratch/tmux" "$@"; }
trap 'terminal kill-server 2>/dev/null; testlib_clean_up' EXIT

# shows NAME REGEX: the screen comes to match
shows() {
	local deadline=$((SECONDS + 120))

	until screen=$(terminal capture-pane -p) && [[ $screen =~ $2 ]] || ((SECONDS > deadline)); do
		pause 0.1
	done
	check_match "$1" "$2" "$screen"
}

# One process that is stuck on a fifo, and one that keeps writing.
mkfifo "$scratch/fifo"
exec {fifo}<>"$scratch/fifo"
(printf 'stuck\e[2J' >/proc/self/comm && read -r -u $fifo _) &
stuck=$!
(printf writer >/proc/self/comm && while pause 0.05; do echo 0123456789; done >>"$scratch/log") &
writer=$!

terminal new-session -d -x 80 -y 24 "trap : INT; systrace top --interval 300ms; echo ended with \$?
	systrace time sh -c 'echo ready; exec sleep 1000'; echo interrupted with \$?
	NO_COLOR=1 systrace time true; exec cat"
line=$'[^\n]*'
shows 'the list fits 80x24' "^systrace top$line threads.* PID COMMAND +CPU TIME +READ WRITE +FOR NOW.*q quit\$"
terminal send-keys / s t u c k Enter
shows 'a filter leaves the hung process, its name escaped, with what it waits on' \
	"NOW"$'\n'" +$stuck stuck.x1b.2J +0% \\.{10} $line uwait.pipe$line"$'\n\n'".*waits on $line/fifo"
terminal send-keys Escape
shows 'Esc clears the filter' $'\ns sort: busy'
shows 'idle kernel threads are only counted' 'and [0-9]+ idle kernel threads'
terminal send-keys i
shows 'i lists them' '_{10}'"$line"'kwait.idle'
terminal send-keys i s
shows 'sorting by I/O finds a rate' "$writer writer$line - +[0-9.]+[BK] .*sort: io"
terminal send-keys / w r i t e r Enter Enter
shows 'Enter opens its files and calls' "writer \\(pid $writer\\).*Files.*B $line/log.*Calls.* write"
terminal send-keys '?'
shows '? gives help' 'Keys.*pause or resume'
terminal send-keys '?' t Space
shows 'threads, paused' 'PAUSED.* TID COMMAND.*t processes'
# Read the screen again: the one that matched may have been half drawn.
paused=$(terminal capture-pane -p)
kill $writer
pause 0.7
check_equal 'a paused screen stands still' "$paused" "$(terminal capture-pane -p)"
terminal resize-window -x 3 -y 2
shows 'a tiny terminal' '^.{0,9}$'
terminal resize-window -x 160 -y 40
shows 'a large one is used' "TIME {27}.*("$'\n'"$line){36}q quit\$"
terminal send-keys q
shows 'q gives the terminal back' $'^ended with 0\nready$'
terminal send-keys C-c
shows 'Ctrl-C ends the command, and the report follows' 'Exact.*interrupted with 130.*Exact'
# After a dim line, tmux sets the background again.
check_match 'in colour, unless NO_COLOR is set' $'\e\\[32m(\e\\[49m)?Exact:.*interrupted[^\e]*Exact[^\e]*$' \
	"$(terminal capture-pane -p -e)"
finish
