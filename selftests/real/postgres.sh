#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# PostgreSQL under pgbench, whose clients all update one row.
. "$(dirname "$0")/../lib/testlib.sh"
PATH=/usr/lib/postgresql/15/bin:$PATH
require_programs initdb postgres pgbench setpriv
. "$(dirname "$0")/../lib/runtime.sh"

# It refuses to run as root.
cat >job <<'EOF'
setpriv --reuid=nobody --regid=nogroup --clear-groups postgres -D data -k '' -h 127.0.0.1 2>>postgres.log &
until pg_isready -q; do kill -0 $! && sleep 0.5 || exit; done
pgbench "$@" || exit
kill -TERM $! && wait $!
EOF
export PGHOST=127.0.0.1 PGPORT=15432 PGUSER=nobody PGDATABASE=postgres PGSSLMODE=disable PGGSSENCMODE=disable
install -d -o nobody -m 700 data
run setpriv --reuid=nobody --regid=nogroup --clear-groups initdb -N -A trust --no-locale data
((!status)) || die "initdb failed: $err"
run sh job -iq
((!status)) || die "the tables were not made: $err $(<postgres.log)"

compare sh job -n -c4 -j2 -t40
finish
