#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# A Go program, with an HTTP server and its clients.
. "$(dirname "$0")/../lib/testlib.sh"
. "$(dirname "$0")/../lib/runtime.sh"

cp "$built/web" .
path_and_bytes ./web
calls_beside_strace ./web
finish
