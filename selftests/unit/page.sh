#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The exported page, in a real browser.
# shellcheck source=selftests/lib/testlib.sh
. "$(dirname "$0")/../lib/testlib.sh"
# shellcheck source=selftests/lib/browser.sh
. "$(dirname "$0")/../lib/browser.sh"
require_programs "$chromium" jq
make_story=$SYSTRACE_BUILD/selftests/fixtures/make_story
seen=$scratch/seen.json

"$make_story" "$scratch/big.st" build 10000 600000 8
systrace export -i "$scratch/big.st" -o "$scratch/big.html"
use_page "$scratch/big.html" '#unit7777' >"$seen"
check_json 'the summary names the run and its causes' "$seen" '.command == "make all" and
	(.facts | index("10,000")) != null and (.causes | any(test("1,000 serial processes.*configure")))'
check_json 'the timeline has the colours of the run, and no others' "$seen" \
	'.pixels | .path > 0 and .overview > 1000 and .net == 0'
check_json 'a thinned path still spans the run, and the page says so' "$seen" \
	'.path_ns == .wall_ns and (.warnings | any(test("groups states shorter")))'
check_json 'only the visible rows are in the document' "$seen" '(.rows | length) < 60 and .elements < 1500'
check_json 'the last of 10,000 processes can be reached and opened' "$seen" \
	'.last_row == "cc -O2 -c unit10099.c" and .details == .last_row and (.detail_files[0] | test("part"))'
check_json 'a search shows its match under the ancestors' "$seen" '.found == ["make all", "cc -O2 -c unit7777.c"]'
check_json 'the tree folds, and narrows to the critical path' "$seen" \
	'.folded == ["make all"] and (.on_path | test("^[12],... of 10,000$"))'
check_json 'the timeline zooms, pans and explains itself' "$seen" \
	'.zoomed == [0.25, 0.75] and .dragged == [0, 0.5] and (.tip | test(" for .*unit"))'
check_json 'the files can be searched' "$seen" '.found_files == ["/src/include/part7.h"]'
check 'the page is small' test "$(stat -c %s "$scratch/big.html")" -lt 20000000

"$make_story" "$scratch/hostile.st" hostile
systrace export -i "$scratch/hostile.st" -o "$scratch/hostile.html"
use_page "$scratch/hostile.html" '#proto' >"$seen"
check_json 'hostile names make no element and run no script' "$seen" \
	'.foreign == 0 and .scripts == 3 and (.title | startswith("sh "))'
# shellcheck disable=SC2016 # for jq
check_json 'hostile names are shown as text' "$seen" '(.rows | length) == 9 and (.files | sort) == ($names | sort)' \
	--argjson names '["/</script><img/src=x/onerror=document.title=\u0027pwned\u0027>", "/<!--<script>",
		"/\"\u0027\\\\\\x0a&amp;", "/a;b 12", "/x_[k]", "/\\xff\\xe2\\x80\\xae\\x1b[2J", "/@DATA@", "/__proto__"]'
check_json 'disk waits are drawn in their colour' "$seen" '.pixels.disk > 5000'
check_equal 'the page refers to nothing outside it' '' "$(grep -Eio 'https?:|url\(|@import' "$scratch/big.html")"
finish
