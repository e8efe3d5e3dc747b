#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Node's event loop and its pool of threads.
. "$(dirname "$0")/../lib/testlib.sh"
require_programs node
. "$(dirname "$0")/../lib/runtime.sh"

compare node "$sources/web.js"
finish
