/* SPDX-License-Identifier: GPL-2.0 */
#ifndef ST_PEEK_SOCKET_H
#define ST_PEEK_SOCKET_H

#include <linux/fs.h>
#include <linux/in6.h>
#include <linux/net.h>
#include <linux/socket.h>
#include <linux/un.h>

#include "peek/classify.h"
#include "peek/peek.h"

#define ST_SOCKET_NAME_MAX 128

enum st_socket_stage { ST_SOCKET_BARE, ST_SOCKET_BOUND, ST_SOCKET_CONNECTED };

#define ST_SUM_OF_NO_PATH 0	/* of a Unix socket */

/* A socket's addresses at one instant. */
struct st_socket {
	enum st_socket_stage stage;
	bool settled;			/* they will not change again */
	bool stream;
	bool serves;			/* as st_sock_serves() */
	u8 family;
	u16 protocol;
	u32 sum;			/* changes when they do */
	const char *path;		/* only to be peeked at */
	int path_length;
	struct {
		struct in6_addr address;
		__be16 port;
	} ends[2];			/* its own, and its peer's */
};

struct sock;

static inline struct sock *st_sock_of(struct file *file)
{
	struct socket *socket = st_peek(file->private_data);

	return st_peek(socket->sk);
}

/* Whether it listens, was accepted, or takes datagrams from anyone at an address of its choice. */
bool st_sock_serves(const struct sock *sk);
enum st_medium st_sock_medium(const struct sock *sk);
enum st_medium st_socket_medium(struct file *file);
void st_socket_peek(struct file *file, struct st_socket *socket);
/* Makes it as it would be had a connect to this address worked. It may then point into that. */
void st_socket_aim(struct st_socket *socket, const struct sockaddr_storage *peer, int length);
/* The errno of a connect that failed and that nobody has asked about, or 0. */
int st_socket_unfetched_error(struct file *file);
size_t st_socket_format(const struct st_socket *socket, u64 inode, char *name);

#endif /* ST_PEEK_SOCKET_H */
