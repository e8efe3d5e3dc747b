#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Runs the commands of docs/recipes.md, and checks that each recipe finds what it staged.
# shellcheck source=selftests/lib/testlib.sh
. "$(dirname "$0")/../lib/testlib.sh"
require_programs make cc flock busybox
module_load watch=none
export SOURCE=$PWD
manual=$PWD/docs/recipes.md

declare -A answers=(
	['A slow build']='cc1'
	['Ten seconds of wall, one of CPU']='filelock.*/job\.lock'
	['Who fsyncs?']='dd .*/journal'
	['A hung process']='pipe.*/queue'
	['A starved container']='throttled'
	['A slow peer']='tcp:127\.0\.0\.1:[0-9]+->127\.0\.0\.1:8099'
)

cd "$scratch" || die 'no scratch folder'
mapfile -t recipes < <(sed -n 's/^## //p' "$manual")
check_equal 'each recipe has an answer' "${#answers[@]}" "${#recipes[@]}"
for recipe in "${recipes[@]}"; do
	run bash -c "$(sed -n "/^## $recipe/,/^## /s/^[$] //p" "$manual")"
	note "$out"
	check_match "$recipe" "${answers[$recipe]-no answer}" "$out$err"
done
finish
