// SPDX-License-Identifier: GPL-2.0
/* What caller.c opens. Stripping takes away the name of the static function. */

static __attribute__((noinline, noclone)) void plugin_private(void (*back)(void))
{
	back();
}

void plugin_enter(void (*back)(void))
{
	plugin_private(back);
}
