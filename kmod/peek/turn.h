/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Whose turn it is on a connection, from the socket's own counts. So it needs no syscall
 * probe, and it does not matter which thread or call moved the bytes.
 *
 * Context:  any. A socket is only peeked at, and may have been freed.
 */
#ifndef ST_PEEK_TURN_H
#define ST_PEEK_TURN_H

#include <linux/types.h>

struct file;
struct sock;

/* A connection as it was when a thread waited on it. */
struct st_turn {
	const struct sock *sk;		/* or NULL */
	u32 sent;			/* these two are TCP's sequence numbers */
	u32 received;
};

/* For a server's socket, before the request is read. */
void st_turn_note_request(struct st_turn *turn, const struct sock *sk);
/* Whether a request has been read since, and nothing sent. */
bool st_turn_owes(const struct st_turn *turn);

/* For a client's socket, when an answer has come. */
void st_turn_note_answer(struct st_turn *turn, const struct sock *sk);
/* Whether something has been sent since, and nothing received. */
bool st_turn_awaits(const struct st_turn *turn);

/* Whether a packet has brought only room to write: no bytes, no connection and no end. */
bool st_sock_only_acked(const struct sock *sk);
/* The other end of a Unix socket, or NULL. */
const struct sock *st_sock_unix_peer(const struct sock *sk);
/* NULL if the socket has not been accepted yet, or is closed. */
struct file *st_sock_file(const struct sock *sk);

#endif /* ST_PEEK_TURN_H */
