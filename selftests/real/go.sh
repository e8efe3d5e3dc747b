#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The rest of sample_go.sh.
. "$(dirname "$0")/../lib/testlib.sh"
. "$(dirname "$0")/../lib/runtime.sh"

cp "$built/web" .
cpu_times ./web
finish
