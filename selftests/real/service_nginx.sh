#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# nginx before three backends, of which one is slow.
. "$(dirname "$0")/../lib/testlib.sh"
require_programs nginx wrk
. "$(dirname "$0")/../lib/services.sh"

backend 8001 0
backend 8002 300
backend 8003 0
cat >nginx.conf <<EOF
daemon off;
pid nginx.pid;
events {}
http {
	access_log off;
	$(printf '%s_temp_path temp; ' client_body proxy fastcgi uwsgi scgi)
	upstream all { $(printf 'server 127.0.0.1:%s; ' 8001 8002 8003) }
	server { listen 127.0.0.1:8000; location / { proxy_pass http://all; } }
}
EOF
nginx -p "$PWD" -c nginx.conf -e error.log &
nginx=$!
wait_until listens 8000
# Few clients, or on a slow machine nginx truly spends more time on the CPU than waiting.
wrk -t1 -c2 -d600 --timeout 10 http://127.0.0.1:8000/ >/dev/null &
systrace record -qo run.st -p $nginx -d 4 || die 'record failed'

slow='127\.0\.0\.1:8002'
first_screen 'io --by peer leads with the slow port' "PEER$first_row$slow +client" systrace io --by peer -p $nginx -d 2
first_screen 'so does time, without a syscall probe' "MOSTLY BY$first_row$slow" systrace time -p $nginx -d 2
first_screen 'so does why' "WHAT$first_row$slow" systrace why -p $nginx -d 2
first_screen 'so does io' "PEER$first_row$slow" systrace io -i run.st
first_screen 'so does the slowest request' "WHAT$first_row$slow" systrace why --slowest 1 -i run.st
systrace io --by peer --json -i run.st -o peers
check_json "each port has a row, with the slow one's delay" peers '
	(.peers | map(.name[-4:] + .role) | sort) == ["8000server", "8001client", "8002client", "8003client"] and
	.peers[0].mean_ns >= 300e6 and all(.peers[1:3][]; .mean_ns < 150e6 and .exchanges > 1)'
systrace time --json -i run.st -o waits
check_json 'JSON keeps a row for each connection' waits '[.waits[] | select(.name | endswith("->127.0.0.1:8002"))] | length > 4'
kill $nginx && wait $nginx
finish
