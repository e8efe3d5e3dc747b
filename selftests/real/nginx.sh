#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# nginx under wrk, as a proxy for its own second server, which sends a file.
. "$(dirname "$0")/../lib/testlib.sh"
require_programs nginx wrk
. "$(dirname "$0")/../lib/runtime.sh"

head -c 30011 /dev/zero >page
cat >nginx.conf <<EOF
daemon off;
worker_processes 2;
pid nginx.pid;
events {}
http {
	access_log access.log;
	sendfile on;
	$(printf '%s_temp_path temp; ' client_body proxy fastcgi uwsgi scgi)
	server { listen 127.0.0.1:18081; root $scratch; }
	server { listen 127.0.0.1:18080; location / { proxy_pass http://127.0.0.1:18081; } }
}
EOF
# It listens before it writes its pid.
cat >job <<'EOF'
nginx -p "$PWD" -c nginx.conf -e error.log &
until [ -s nginx.pid ]; do kill -0 $! && sleep 0.1 || exit; done
wrk -t2 -c4 -d4 --timeout 10 http://127.0.0.1:18080/page || exit
kill -QUIT $! && wait $!
EOF

keep_in_memory sh sleep nginx wrk
compare sh job
check 'pages were served' grep -q ' 200 30011 ' access.log
finish
