/* SPDX-License-Identifier: GPL-2.0 */
#ifndef ST_PEEK_SOCKET_H
#define ST_PEEK_SOCKET_H

#include <linux/fs.h>
#include <linux/in6.h>

#include "peek/classify.h"

#define ST_SOCKET_NAME_MAX 128

enum st_socket_stage { ST_SOCKET_BARE, ST_SOCKET_BOUND, ST_SOCKET_CONNECTED };

/* A socket's addresses at one instant. */
struct st_socket {
	enum st_socket_stage stage;
	bool settled;			/* they will not change again */
	bool stream;
	u8 family;
	u16 protocol;
	u32 sum;			/* changes when they do */
	const struct unix_address *path;
	struct {
		struct in6_addr address;
		__be16 port;
	} ends[2];			/* its own, and its peer's */
};

enum st_medium st_socket_medium(struct file *file);
void st_socket_peek(struct file *file, struct st_socket *socket);
size_t st_socket_format(const struct st_socket *socket, u64 inode, char *name);

#endif /* ST_PEEK_SOCKET_H */
