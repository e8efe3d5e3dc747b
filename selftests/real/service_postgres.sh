#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# PostgreSQL under pgbench: while one session holds a row, and with its WAL on a slow disk.
. "$(dirname "$0")/../lib/testlib.sh"
PATH=/usr/lib/postgresql/15/bin:$PATH
require_programs initdb postgres pgbench psql setpriv dmsetup
. "$(dirname "$0")/../lib/services.sh"

as_nobody=(setpriv --reuid=nobody --regid=nogroup --clear-groups)
export PGHOST=127.0.0.1 PGPORT=15432 PGUSER=nobody PGDATABASE=postgres PGSSLMODE=disable PGGSSENCMODE=disable

start() {
	"${as_nobody[@]}" postgres -D data -k "$scratch/data" -h 127.0.0.1 2>>postgres.log &
	postgres=$!
	wait_until pg_isready -q
}

stop() { kill -INT "$postgres" && wait "$postgres"; }

# load CLIENTS OPTIONS...: returns when they are connected
load() {
	rm -f progress
	pgbench -n -T 600 -P 1 -c "$@" 2>progress >/dev/null &
	pgbench=$!
	wait_until grep -qs '^progress' progress
}

install -d -o nobody -m 700 data
"${as_nobody[@]}" initdb -N -A trust --no-locale --wal-segsize=4 data >/dev/null || die 'initdb failed'
start
pgbench -iq 2>/dev/null || die "the tables were not made: $(<postgres.log)"

# The hold is longer than deadlock_timeout, which interrupts each wait for it.
for PGHOST in 127.0.0.1 "$scratch/data"; do
	coproc session { psql -qAt; }
	psql=$!
	load 3 -R 10
	systrace record -qfo run.st -p "$postgres" &
	recorder=$!
	wait_until test -s run.st
	echo 'begin; update pgbench_branches set bbalance = 0; select pg_backend_pid();' >&"${session[1]}"
	read -r holder <&"${session[0]}"
	pause 3
	echo 'commit; select 1;' >&"${session[1]}"
	read -r <&"${session[0]}"
	pause 1
	kill $recorder && wait $recorder
	kill "$pgbench"
	printf '%s\n' '\q' >&"${session[1]}"
	wait "$pgbench" $psql 2>/dev/null

	first_screen "the slowest statement leads to the session that held the row, over $PGHOST" \
		"WHAT$first_row $holder +postgres: nobody" systrace why --slowest 1 -i run.st
	systrace why --slowest 1 --json -i run.st -o slowest
	check_json 'and that is nearly all of it' slowest \
		".exchanges[0] | .ns > 2e9 and ([.causes[] | select(.pid == $holder).ns] | add) > .ns * 0.8"
	rm run.st
done
stop

PGHOST=127.0.0.1
slow_disk wal 40
cp -a data/pg_wal wal/ && rm -r data/pg_wal && ln -s "$scratch/wal/pg_wal" data/pg_wal
start
load 4 -N
first_screen "the WAL's fsync is one cause" "WHAT${first_row}in fsync on $line, in [2-5] processes" \
	systrace why -p "$postgres" -d 3
first_screen 'and time names it' "disk\.sync$line/pg_wal/" systrace time -p "$postgres" -d 3
kill "$pgbench"
stop
finish
