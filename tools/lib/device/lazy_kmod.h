/* SPDX-License-Identifier: GPL-2.0 */
/*
 * libkmod, loaded only when it is needed. It brings libcrypto with it, which would
 * double the cost of starting a command that finds the module already there.
 */
#ifndef ST_LAZY_KMOD_H
#define ST_LAZY_KMOD_H

#include <libkmod.h>

#define ST_KMOD_LIBRARY "libkmod.so.2"

#define ST_KMOD_FUNCTIONS(X)		\
	X(new)				\
	X(unref)			\
	X(set_log_fn)			\
	X(list_next)			\
	X(module_new_from_name)		\
	X(module_new_from_path)		\
	X(module_unref)			\
	X(module_get_path)		\
	X(module_get_options)		\
	X(module_get_info)		\
	X(module_info_get_key)		\
	X(module_info_get_value)	\
	X(module_info_free_list)	\
	X(module_insert_module)

#define ST_KMOD_MEMBER(name) typeof(&kmod_##name) (name);

/* kmod_NAME() is st_kmod.NAME(), once st_kmod_load() has returned 0. */
extern struct st_kmod {
	ST_KMOD_FUNCTIONS(ST_KMOD_MEMBER)
} st_kmod;

/* Returns 0, or -ELIBACC. */
int st_kmod_load(void);

#endif /* ST_LAZY_KMOD_H */
