# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Opens an exported page in headless Chromium. Source testlib.sh first.

chromium=${CHROMIUM:-chromium}

# use_page FILE [URL_SUFFIX [CHROMIUM_FLAG...]]: prints, as JSON, what unit/page.js saw there
use_page() {
	local copy=${scratch:?}/used.html sandbox=()

	((EUID != 0)) || sandbox=(--no-sandbox)
	{
		cat "$1"
		echo '<script>'
		cat "$(dirname "${BASH_SOURCE[0]}")/../unit/page.js"
		echo '</script>'
	} >"$copy"
	"$chromium" --headless --disable-gpu --disable-quic --no-first-run --disable-background-networking \
		--disable-component-update --disable-sync "${sandbox[@]}" --user-data-dir="$scratch/profile" \
		--window-size=1400,1000 "${@:3}" --dump-dom "file://$copy${2-}" 2>"$scratch/chromium.log" |
		sed -n 's/.*<body>SEEN:\([^<]*\).*/\1/p' | base64 -d | grep '' ||
		die "Chromium showed no page: $(tail -n 5 "$scratch/chromium.log")"
}
