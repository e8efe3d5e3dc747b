/* SPDX-License-Identifier: GPL-2.0 */
#ifndef ST_PEEK_USER_H
#define ST_PEEK_USER_H

#include <linux/sched.h>

#include "base/context.h"

/* A task's memory. Unless the context can sleep, the task is current. */
struct st_user {
	struct task_struct *task;
	enum st_ctx ctx;
	bool compat;		/* pointers and longs have four bytes */
};

#define ST_USER_NOW(is_compat) \
	(&(const struct st_user){ .task = current, .ctx = ST_CTX_LOCKED, .compat = (is_compat) })

static inline unsigned int st_user_word_size(const struct st_user *user)
{
	return user->compat ? 4 : 8;
}

/* Returns how many bytes could be read, up to the first page that could not. */
size_t st_user_copy(const struct st_user *user, void *to, unsigned long from, size_t size);
bool st_user_words(const struct st_user *user, unsigned long *to, unsigned long from,
		   unsigned int count);
long st_user_string(const struct st_user *user, char *to, unsigned long from, size_t size);
bool st_user_read(const struct st_user *user, void *to, unsigned long from, size_t size);

/* The words of a msghdr and of an iovec, which are laid out alike for both word sizes. */
enum { ST_MSG_NAME, ST_MSG_NAME_LENGTH, ST_MSG_IOV, ST_MSG_IOV_COUNT, ST_MSG_WORDS = 7 };
enum { ST_IOV_BASE, ST_IOV_LENGTH, ST_IOV_WORDS };

#endif /* ST_PEEK_USER_H */
