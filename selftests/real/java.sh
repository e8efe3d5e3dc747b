#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# A Java program, with a pool of threads, sockets and a child.
. "$(dirname "$0")/../lib/testlib.sh"
require_programs java
. "$(dirname "$0")/../lib/runtime.sh"

compare java -XX:TieredStopAtLevel=1 -cp "$built" Pool
finish
