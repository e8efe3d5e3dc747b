#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The recipe of docs/flight.md: Redis under steady load, on a machine with a flight recorder, and its disk stalls once.
# shellcheck disable=SC2016 # for jq
. "$(dirname "$0")/../lib/testlib.sh"
. "$(dirname "$0")/../lib/flight.sh"
require_programs redis-server redis-cli dmsetup
. "$(dirname "$0")/../lib/services.sh"

slow_disk data 0
dmsetup suspend --nolockfs --noudevsync data && dmsetup resume --noudevsync data
redis-server --port 7778 --dir data --save '' --appendonly yes --appendfsync always >/dev/null &
redis=$!
wait_until listens 7778
clients=()
for key in one two three; do
	redis-cli -p 7778 -r -1 -i 0.1 set $key value >/dev/null &
	clients+=($!)
done

for calls in --time-only ''; do
	mode=${calls:-'with calls'} folder=saves$calls
	recorder_start "$folder" --keep 10s --on-stall 1s $calls -a
	pause 12
	check_equal "$mode: steady load makes no save" 0 "$(files_in "$folder")"
	dmsetup suspend --nolockfs --noudevsync data && pause 2 && dmsetup resume --noudevsync data
	wait_until has_settled 1
	pause 3
	recorder_stop
	note "$(<"$recorder_log")"
	check_equal "$mode: the stall makes one" 1 "$(files_in "$folder")"
	first_screen "$mode: why names the stalled call, and who waited behind it" \
		"WHAT${first_row}in fsync on $line\.aof.*Who was held up.*redis-cli" systrace why -i "$save"
	systrace time --json -i "$save" -o stalls
	check_json "$mode: the server is first, then each client, and all ended" stalls \
		'.save.stalls | .[0].tid == $redis and .[0].reason == "disk.sync" and .[0].ns > 1.7e9 and all(.ended) and
		 ([.[] | select(.comm == "redis-cli") | .tid] | sort) == $clients' --argjson redis $redis --argjson clients "[${clients[0]},${clients[1]},${clients[2]}]"
done
finish
