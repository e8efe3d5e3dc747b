// SPDX-License-Identifier: GPL-2.0
#include <linux/tcp.h>
#include <net/af_unix.h>
#include <net/tcp_states.h>

#include "peek/peek.h"
#include "peek/turn.h"

/* Unix sockets use TCP's states too. After either of these two has held, members can be peeked at. */
static bool is_established(const struct sock *sk)
{
	return st_peek_any((const u8 *)&sk->sk_state, 1) == TCP_ESTABLISHED;
}

static bool is_tcp(const struct sock *sk)
{
	return st_peek(sk->sk_protocol) == IPPROTO_TCP && st_peek_member(sk->sk_type) == SOCK_STREAM;
}

const struct sock *st_sock_unix_peer(const struct sock *sk)
{
	return st_peek(sk->sk_family) == AF_UNIX ? st_peek(((const struct unix_sock *)sk)->peer) : NULL;
}

struct file *st_sock_file(const struct sock *sk)
{
	const struct socket *socket = st_peek(sk->sk_socket);

	return st_peek(socket->file);
}

void st_turn_note_request(struct st_turn *turn, const struct sock *sk)
{
	const struct tcp_sock *tcp = (const void *)sk;

	if (!is_established(sk))
		return;
	turn->sk = sk;
	if (is_tcp(sk)) {
		turn->sent = st_peek_member(tcp->write_seq);
		turn->received = st_peek_member(tcp->copied_seq);
	}
}

/* A Unix socket counts nothing. But a client that waits on its own end, which is empty, is owed something. */
static bool client_waits(const struct sock *peer)
{
	const struct socket *socket = st_peek(peer->sk_socket);
	const struct list_head *waiters = &socket->wq.wait.head, *first = st_peek(waiters->next);

	return first && first != waiters && !st_peek(peer->sk_receive_queue.qlen);
}

bool st_turn_owes(const struct st_turn *turn)
{
	const struct sock *sk = READ_ONCE(turn->sk);
	const struct tcp_sock *tcp = (const void *)sk;

	if (!is_established(sk))
		return false;
	if (!is_tcp(sk))
		return client_waits(st_sock_unix_peer(sk));
	return st_peek_member(tcp->write_seq) == turn->sent && st_peek_member(tcp->copied_seq) != turn->received;
}

void st_turn_note_answer(struct st_turn *turn, const struct sock *sk)
{
	const struct tcp_sock *tcp = (const void *)sk;

	if (is_tcp(sk))
		*turn = (struct st_turn){ sk, st_peek_member(tcp->write_seq), st_peek_member(tcp->rcv_nxt) };
}

bool st_turn_awaits(const struct st_turn *turn)
{
	const struct sock *sk = READ_ONCE(turn->sk);
	const struct tcp_sock *tcp = (const void *)sk;

	return is_established(sk) && st_peek_member(tcp->rcv_nxt) == turn->received &&
	       st_peek_member(tcp->write_seq) != turn->sent;
}

bool st_sock_only_acked(const struct sock *sk)
{
	const struct tcp_sock *tcp = (const void *)sk;

	return is_established(sk) && st_peek_member(tcp->rcv_nxt) == st_peek_member(tcp->copied_seq) && is_tcp(sk) &&
	       st_sock_file(sk);
}
