// SPDX-License-Identifier: GPL-2.0
/*
 * A socket's kind and name, read straight from struct sock.
 *
 * Context:  any. The socket is not held, so it is only peeked at.
 */
#include <linux/jhash.h>
#include <net/af_unix.h>
#include <net/inet_sock.h>
#include <net/tcp_states.h>

#include "peek/peek.h"
#include "peek/socket.h"

static bool is_inet(unsigned int family)
{
	return family == AF_INET || family == AF_INET6;
}

/* For a socket whose family has been read. 0 for raw sockets, whatever they carry. */
static u16 protocol_of(const struct sock *sk)
{
	u16 protocol = st_peek_member(sk->sk_protocol);

	if (st_peek_member(sk->sk_type) == SOCK_RAW)
		return 0;
	return protocol == IPPROTO_MPTCP ? IPPROTO_TCP : protocol;
}

enum st_medium st_sock_medium(const struct sock *sk)
{
	unsigned int family = st_peek(sk->sk_family);
	u16 protocol = is_inet(family) ? protocol_of(sk) : 0;

	if (family == AF_UNIX)
		return ST_ON_UNIX;
	return protocol == IPPROTO_TCP ? ST_ON_TCP :
	       protocol == IPPROTO_UDP ? ST_ON_UDP : ST_ON_SOCKET;
}

enum st_medium st_socket_medium(struct file *file)
{
	return st_sock_medium(st_sock_of(file));
}

/* By default the kernel gives a client a port from 32768 up. */
static bool chose_its_port(const struct sock *sk)
{
	u16 port = st_peek(sk->sk_num);

	return port && port < 32768;
}

/* An accepted socket shares its listener's address. A client seldom has one. */
static bool unix_serves(const struct unix_sock *own)
{
	const struct unix_sock *peer = (const void *)st_peek(own->peer);
	const struct unix_address *address = st_peek(own->addr);

	return address && (!st_peek(peer->addr) || st_peek(address->refcnt.refs.counter) > 1);
}

bool st_sock_serves(const struct sock *sk)
{
	u16 type, family = st_peek(sk->sk_family);

	if (family == AF_UNIX)
		return unix_serves((const void *)sk);
	if (!is_inet(family))
		return false;
	type = st_peek_member(sk->sk_type);
	/* An accepted socket is a copy of its listener, backlog and all. */
	if (type == SOCK_STREAM)
		return st_peek_member(sk->sk_max_ack_backlog) || st_peek_stale((const u8 *)&sk->sk_state, 1) == TCP_LISTEN;
	return type == SOCK_DGRAM && !st_peek(sk->sk_dport) && chose_its_port(sk);
}

static void set_path(struct st_socket *socket, const struct sockaddr_un *address, int length)
{
	socket->path = address->sun_path;
	socket->path_length = min_t(int, length - offsetof(struct sockaddr_un, sun_path), UNIX_PATH_MAX);
}

/* A client has no name of its own, so it goes by its peer's. */
static void peek_unix(const struct sock *sk, struct st_socket *socket)
{
	const struct unix_sock *own = (const void *)sk;
	const struct unix_sock *peer = (const void *)st_peek(own->peer);
	const struct unix_address *address = st_peek(own->addr) ?: st_peek(peer->addr);

	if (address)
		set_path(socket, address->name, st_peek(address->len));
	socket->stage = peer ? ST_SOCKET_CONNECTED :
			socket->path ? ST_SOCKET_BOUND : ST_SOCKET_BARE;
	socket->settled = peer && socket->stream;
	socket->sum = socket->path ? hash32_ptr(socket->path) | 1 : ST_SUM_OF_NO_PATH;
}

static __maybe_unused void peek_address6(struct in6_addr *to, const struct in6_addr *from)
{
	unsigned int i;

	for (i = 0; i < ARRAY_SIZE(to->s6_addr32); i++)
		to->s6_addr32[i] = st_peek(from->s6_addr32[i]);
}

static void sum_ends(struct st_socket *socket)
{
	/* A connection that is reset forgets its own address. */
	u32 own = socket->stream ? 0 : jhash2((__force const u32 *)&socket->ends[0].address, 4, 0);

	socket->sum = jhash2((__force const u32 *)&socket->ends[1], 5,
			     own + (__force u16)socket->ends[0].port);
}

static void peek_inet(const struct sock *sk, struct st_socket *socket)
{
	const struct inet_sock *inet = (const void *)sk;
	u8 state = st_peek_any((const u8 *)&sk->sk_state, 1);

	socket->protocol = protocol_of(sk);
	socket->ends[0].port = st_peek(inet->inet_sport);
	socket->ends[1].port = st_peek(sk->sk_dport);
	if (socket->family == AF_INET) {
		socket->ends[0].address.s6_addr32[0] = st_peek(sk->sk_rcv_saddr);
		socket->ends[1].address.s6_addr32[0] = st_peek(sk->sk_daddr);
	}
#if IS_ENABLED(CONFIG_IPV6)
	if (socket->family == AF_INET6) {
		peek_address6(&socket->ends[0].address, &sk->sk_v6_rcv_saddr);
		peek_address6(&socket->ends[1].address, &sk->sk_v6_daddr);
	}
#endif
	socket->stage = socket->ends[1].port ? ST_SOCKET_CONNECTED :
			socket->ends[0].port ? ST_SOCKET_BOUND : ST_SOCKET_BARE;
	socket->settled = socket->stream && state != TCP_CLOSE && state != TCP_SYN_SENT;
	sum_ends(socket);
}

void st_socket_peek(struct file *file, struct st_socket *socket)
{
	const struct sock *sk = st_sock_of(file);
	u16 type = st_peek(sk->sk_type);

	memset(socket, 0, sizeof(*socket));
	socket->family = st_peek(sk->sk_family);
	socket->serves = st_sock_serves(sk);
	socket->stream = type == SOCK_STREAM || type == SOCK_SEQPACKET;
	if (socket->family == AF_UNIX)
		peek_unix(sk, socket);
	else if (is_inet(socket->family))
		peek_inet(sk, socket);
	else
		socket->settled = true;
}

void st_socket_aim(struct st_socket *socket, const struct sockaddr_storage *peer, int length)
{
	const struct sockaddr_in6 *in6 = (const void *)peer;
	const struct sockaddr_in *in = (const void *)peer;

	if (peer->ss_family != socket->family || socket->stage == ST_SOCKET_CONNECTED)
		return;
	if (socket->family == AF_UNIX && !socket->path) {
		set_path(socket, (const void *)peer, length);
		socket->sum = jhash(peer, length, 0);
	} else if (is_inet(socket->family)) {
		socket->ends[1].port = in->sin_port;
		if (socket->family == AF_INET)
			socket->ends[1].address.s6_addr32[0] = in->sin_addr.s_addr;
		else
			socket->ends[1].address = in6->sin6_addr;
		sum_ends(socket);
	} else {
		return;
	}
	socket->stage = ST_SOCKET_CONNECTED;
}

int st_socket_unfetched_error(struct file *file)
{
	const struct sock *sk = st_sock_of(file);
	int error = st_sock_medium(sk) == ST_ON_TCP ? st_peek(sk->sk_err) : 0;

	/* These two end a connection that did work. */
	return error == ECONNRESET || error == EPIPE ? 0 : error;
}

static const char *prefix_of(const struct st_socket *socket)
{
	static const char *const families[] = {
		[AF_UNIX] = "unix", [AF_NETLINK] = "netlink", [AF_PACKET] = "packet",
		[AF_VSOCK] = "vsock", [AF_ALG] = "alg", [AF_XDP] = "xdp",
	};

	if (!is_inet(socket->family))
		return (socket->family < ARRAY_SIZE(families) ? families[socket->family] : NULL) ?:
		       "socket";
	switch (socket->protocol) {
	case IPPROTO_TCP:
		return "tcp";
	case IPPROTO_UDP:
		return "udp";
	case IPPROTO_SCTP:
		return "sctp";
	case IPPROTO_ICMP:
	case IPPROTO_ICMPV6:
		return "icmp";
	case 0:
		return "raw";
	default:
		return "ip";
	}
}

static size_t format_path(const struct st_socket *socket, char *name)
{
	int length = socket->path_length;

	if (length <= 0 || copy_from_kernel_nofault(name, socket->path, length))
		return 0;
	if (name[0])
		return strnlen(name, length);
	name[0] = '@';
	return length;
}

/* "name" has room for ST_SOCKET_NAME_MAX bytes. Returns the length. */
size_t st_socket_format(const struct st_socket *socket, u64 inode, char *name)
{
	size_t at = scnprintf(name, ST_SOCKET_NAME_MAX, "%s:", prefix_of(socket)), start = at;
	unsigned int i;

	if (socket->path)
		at += format_path(socket, name + at);
	for (i = 0; is_inet(socket->family) && socket->protocol && i < socket->stage; i++)
		at += scnprintf(name + at, ST_SOCKET_NAME_MAX - at,
				socket->family == AF_INET ? "%s%pI4:%u" : "%s[%pI6c]:%u",
				i ? "->" : "", &socket->ends[i].address,
				ntohs(socket->ends[i].port));
	if (at == start)
		at += scnprintf(name + at, ST_SOCKET_NAME_MAX - at, "[%llu]", inode);
	return at;
}
