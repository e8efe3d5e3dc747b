#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Folded stacks through flamegraph.pl, and the mistakes that a user of export can make.
# shellcheck source=selftests/lib/testlib.sh
. "$(dirname "$0")/../lib/testlib.sh"
recording=$scratch/hostile.st
"$SYSTRACE_BUILD/selftests/fixtures/make_story" "$recording" hostile

check_fails 'a format is needed' 125 'give --format' systrace export -i "$recording"
check_fails 'an unknown format lists the known' 125 'chrome.*folded.*html.*upt' \
	systrace export --format svg -i "$recording"
check_fails '--off-cpu is only for folded' 125 'for --format folded' \
	systrace export --format html --off-cpu -i "$recording"
check_fails 'a recording is not taken for a command' 125 '-i FILE' systrace export --format html "$recording"
check_fails 'a full disk is an error' 125 'No space left' systrace export --format chrome -i "$recording" -o /dev/full
check_fails 'why --from needs a watched thread' 125 'no such thread' systrace why --from 999 -i "$recording"
systrace export -i "$recording" -o "$scratch/run.upt"
check_match 'the upt format is read back' __proto__ "$(upt-tool "$scratch/run.upt" pstree)"

# Debian ships it with Devel::NYTProf.
flamegraph=$(command -v flamegraph.pl || compgen -G '/usr/share/perl5/Devel/NYTProf/flamegraph.pl')
if [[ ! $flamegraph ]]; then
	skip 'flamegraph.pl draws the stacks' 'it is not installed'
	finish
fi
systrace export -i "$recording" -o "$scratch/run.folded"
run perl "$flamegraph" --countname us "$scratch/run.folded"
check_equal 'flamegraph.pl takes every line' '0 ' "$status $err"
# The shell lives 8 ms, and each of its eight children 1 ms, of which 0.9 ms in fsync on a file of its own.
check_match 'the graph holds all the time' '<title>all \(16,000 us' "$out"
check_equal 'each hostile file is one frame of the right width' 8 "$(grep -c '<title>/.* (900 us' <<<"$out")"
check_equal 'no name became markup' 0 "$(grep -c '<img' <<<"$out")"
finish
