#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The layer check must fail on each kind of upward use, in a small tree made for it.
. "$(dirname "$0")/../lib/testlib.sh"
checker=$(realpath "$(dirname "$0")/../../scripts/check-layers.py")
cd "$scratch" || exit 1

# with FILE TEXT: checks a sound tree in which that one file is added or replaced.
# shellcheck disable=SC2317 # the checks call it
with() {
	rm -rf app lib obj
	mkdir -p app/{commands/{a,b},base} lib/util
	printf '%s\n' '# top first' . 'commands/*' commands base >app/layers
	echo util >lib/layers
	echo '#include "commands/a/a.h"' >app/main.c
	echo 'int a(void);' >app/commands/a/a.h
	touch app/commands/{b/b.c,command.h} lib/util/util.h
	printf '%s\n' '#include "commands/command.h"' 'int low(void);' 'int a(void) { return low(); }' >app/commands/a/a.c
	printf '%s\n' '#include "util/util.h"' 'int low(void) { return 1; }' >app/base/low.c
	echo 'int util;' >lib/util/util.c
	mkdir -p "$(dirname "$1")" && echo "$2" >"$1"
	for source in app/base/*.c app/commands/a/a.c lib/util/*.c; do
		mkdir -p "obj/${source%/*}"
		cc -Iapp -Ilib -c "$source" -o "obj/${source%.c}.o" || return
	done
	"$checker" --objects obj app lib
}

check 'a sound tree passes' with app/base/more.c ''
check_fails 'an upward include' 1 '^app/base/up.c: includes commands/command.h, but app/commands is not below app/base$' \
	with app/base/up.c '#include "commands/command.h"'
check_fails 'one by a relative path' 1 'app/base/up.h: includes' with app/base/up.h '#include "../commands/a/a.h"'
check_fails 'a command that includes another' 1 'app/commands/a is not below app/commands/b$' \
	with app/commands/b/b.c '#include "commands/a/a.h"'
check_fails 'a lower tree that includes a higher' 1 'lib/util/util.c: includes' \
	with lib/util/util.c '#include "commands/command.h"'
check_fails 'an upward call without an include' 1 '^app/base/up.c: uses a, but' \
	with app/base/up.c 'int a(void); int up(void) { return a(); }'
check_fails 'a folder that is not listed' 1 'app/new/new.h: its folder is missing' with app/new/new.h ''
check_fails 'an entry that is gone' 1 'there is no lib/old$' with lib/layers 'util old'
check_fails 'objects that are not built' 1 'has no objects' "$checker" --objects nowhere app
rm app/layers
check 'a tree without a list is passed over' "$checker" app
finish
