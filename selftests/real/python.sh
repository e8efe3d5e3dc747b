#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Python, with threads and subprocesses.
. "$(dirname "$0")/../lib/testlib.sh"
require_programs python3 gzip
. "$(dirname "$0")/../lib/runtime.sh"

compare python3 -I "$sources/pool.py"
finish
