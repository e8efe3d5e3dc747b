#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# In recordings of rare moments, the events add up to the module's own totals.
. "$(dirname "$0")/../lib/testlib.sh"

for name in exec-announced exec-unannounced; do
	xz -dc "$(dirname "$0")/../data/races/$name.st.xz" >"$scratch/$name.st" || die "cannot unpack $name"
	check "$name keeps the invariants" "$SYSTRACE_BUILD/selftests/invariants/check" "$scratch/$name.st"
done
finish
