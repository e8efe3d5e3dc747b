#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# A minute of Redis under steady load, during which its disk stalls for two seconds.
. "$(dirname "$0")/../lib/testlib.sh"
require_programs redis-server redis-cli dmsetup
. "$(dirname "$0")/../lib/services.sh"

slow_disk data 0
redis-server --port 7778 --dir data --save '' --appendonly yes --appendfsync always >/dev/null &
redis=$!
wait_until listens 7778
redis-cli -p 7778 -r -1 -i 0.2 set key value >/dev/null &
systrace record -qo minute.st -p $redis -d 60 &
recorder=$!
pause 35
printf -v from '%(%T)T'
dmsetup suspend --nolockfs --noudevsync data && pause 2 && dmsetup resume --noudevsync data
pause 1
printf -v to '%(%T)T'
wait $recorder || die 'record failed'

sync="in fsync on $line\.aof"
first_screen 'why names the stall in its window' "WHAT$first_row$sync" systrace why -i minute.st --begin "$from" --end "$to"
first_screen 'so does time' "MOSTLY BY${first_row}disk\.sync$line\.aof" systrace time -i minute.st --begin "$from" --end "$to"
first_screen 'the slowest request finds it without a window' "WHAT$first_row$sync" systrace why --slowest 1 -i minute.st
systrace why --json -i minute.st --begin "$from" --end "$to" -o stall
check_json "the window's length is its wall time, and instants count from the run's start" stall \
	'.wall_ns < 10e9 and .path[0].start_ns > 30e9 and .causes[0].ns > 1.7e9 and ([.causes[].ns] | add) == .wall_ns'
systrace time --json -i minute.st --begin -10 -o calm
check_json 'the last ten seconds have no stall' calm '.wall_ns == 10e9 and .totals.disk_ns < 1.7e9 and .totals.idle_ns > 5e9'
finish
