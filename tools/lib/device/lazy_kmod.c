// SPDX-License-Identifier: GPL-2.0
#include "device/lazy_kmod.h"

#include <dlfcn.h>
#include <errno.h>

struct st_kmod st_kmod;

int st_kmod_load(void)
{
	void *library = dlopen(ST_KMOD_LIBRARY, RTLD_LAZY);
	int missing = 0;

	if (!library)
		return -ELIBACC;
#define RESOLVE(name) missing += !(st_kmod.name = dlsym(library, "kmod_" #name));
	ST_KMOD_FUNCTIONS(RESOLVE)
	return missing ? -ELIBACC : 0;
}
