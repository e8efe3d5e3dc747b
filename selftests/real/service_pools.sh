#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# A Java and a Go service, with large idle pools and one slow dependency of two.
. "$(dirname "$0")/../lib/testlib.sh"
require_programs java wrk
. "$(dirname "$0")/../lib/services.sh"

built=$SYSTRACE_BUILD/selftests/runtimes slow='127\.0\.0\.1:8012'
backend 8011 0
backend 8012 400

# try NAME PORT COMMAND...
try() {
	local service

	"${@:3}" "$2" 8011 8012 &
	service=$!
	wait_until listens "$2"
	wrk -t1 -c1 -d6 --timeout 10 "http://127.0.0.1:$2/" >/dev/null
	wrk -t1 -c2 -d600 --timeout 10 "http://127.0.0.1:$2/" >/dev/null &
	first_screen "$1: time leads with the dependency" "MOSTLY BY$first_row$slow" systrace time -p $service -d 3
	systrace record -qfo run.st -p $service -d 3
	first_screen "$1: so does why" "WHAT$first_row$slow" systrace why -i run.st
	first_screen "$1: so does the slowest request" "WHAT$first_row$slow" systrace why --slowest 1 -i run.st
	systrace time --by thread --json -i run.st -o time.json
	check_json "$1: its pool is one group, and idle" time.json \
		'any(.groups[]; .threads >= 48) and .totals.idle_ns > 0.85 * .totals.lifetime_ns'
	kill -KILL $service $!
	wait $service $! 2>/dev/null
}

try Java 8020 java -XX:TieredStopAtLevel=1 -cp "$built" Service
cp "$built/service" .
try Go 8021 ./service
finish
