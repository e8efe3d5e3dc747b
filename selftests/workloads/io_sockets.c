// SPDX-License-Identifier: GPL-2.0
/* Moves known bytes between sockets of its own, with each kind of address. See io_ledger.h. */
#include <stddef.h>

#include "io_ledger.h"

union address {
	struct sockaddr any;
	struct sockaddr_in v4;
	struct sockaddr_in6 v6;
};

static union address parse(const char *host, in_port_t port)
{
	union address a = { .v4 = { .sin_family = AF_INET, .sin_port = port } };

	if (inet_pton(AF_INET, host, &a.v4.sin_addr) != 1) {
		a.v6.sin6_family = AF_INET6;
		require(inet_pton(AF_INET6, host, &a.v6.sin6_addr) == 1);
	}
	return a;
}

static void append_address(char *name, const char *before, const union address *a)
{
	bool v6 = a->any.sa_family == AF_INET6;
	char host[INET6_ADDRSTRLEN];

	inet_ntop(a->any.sa_family, v6 ? (void *)&a->v6.sin6_addr : (void *)&a->v4.sin_addr, host,
		  sizeof(host));
	sprintf(name + strlen(name), v6 ? "%s[%s]:%d" : "%s%s:%d", before, host,
		ntohs(a->v4.sin_port));
}

static union address own_address(int fd)
{
	union address a = {};
	socklen_t size = sizeof(a);

	require(getsockname(fd, &a.any, &size) == 0);
	return a;
}

static struct file opened_inet(int fd, const char *protocol)
{
	union address own = own_address(fd), peer = {};
	socklen_t size = sizeof(peer);
	char name[NAME_SIZE] = "";

	append_address(name, protocol, &own);
	if (getpeername(fd, &peer.any, &size) == 0)
		append_address(name, "->", &peer);
	return opened(fd, "net", name);
}

static int bound(const char *host, int kind)
{
	union address a = parse(host, 0);
	int fd = socket(a.any.sa_family, kind, 0);

	require(bind(fd, &a.any, sizeof(a)) == 0);
	return fd;
}

static int connected(const char *host, int kind, int server)
{
	union address a = parse(host, own_address(server).v4.sin_port);
	int fd = socket(a.any.sa_family, kind, 0);

	require(connect(fd, &a.any, sizeof(a)) == 0);
	return fd;
}

static void talk(const struct file *client, const struct file *server)
{
	WRITES(client, 137, write(client->fd, buffer, 137));
	READS(server, 137, recv(server->fd, buffer, 137, MSG_WAITALL));
	WRITES(server, 911, send(server->fd, buffer, 911, 0));
	READS(client, 911, recv(client->fd, buffer, 911, MSG_WAITALL));
	close_file(client);
	close_file(server);
}

static void use_streams(const char *server_host, const char *client_sees)
{
	struct file listener = opened_inet(bound(server_host, SOCK_STREAM), "tcp:"), client, server;

	require(listen(listener.fd, 1) == 0);
	client = opened_inet(connected(client_sees, SOCK_STREAM, listener.fd), "tcp:");
	server = opened_inet(accept(listener.fd, NULL, NULL), "tcp:");
	talk(&client, &server);
	close_file(&listener);
}

static void tcp_v4(void)
{
	use_streams("127.0.0.1", "127.0.0.1");
}

static void tcp_v6(void)
{
	use_streams("::1", "::1");
}

static void tcp_v4_mapped(void)
{
	use_streams("::ffff:127.0.0.1", "127.0.0.1");
}

static void use_datagrams(const char *host)
{
	struct file server = opened_inet(bound(host, SOCK_DGRAM), "udp:");
	struct file loose = opened_inet(bound(host, SOCK_DGRAM), "udp:");
	struct file client = opened_inet(connected(host, SOCK_DGRAM, server.fd), "udp:");
	union address to = own_address(server.fd);

	WRITES(&client, 41, write(client.fd, buffer, 41));
	WRITES(&loose, 503, sendto(loose.fd, buffer, 503, 0, &to.any, sizeof(to)));
	READS(&server, 41, read(server.fd, buffer, 1000));
	READS(&server, 503, recvfrom(server.fd, buffer, 1000, 0, NULL, NULL));
}

static void udp_v4(void)
{
	use_datagrams("127.0.0.1");
}

static void udp_v6(void)
{
	use_datagrams("::1");
}

/* The socket has no address until its first send binds it. */
static void udp_bound_by_sending(void)
{
	struct file server = opened_inet(bound("127.0.0.1", SOCK_DGRAM), "udp:"), client;
	union address to = own_address(server.fd);
	int fd = socket(AF_INET, SOCK_DGRAM, 0);

	require(sendto(fd, buffer, 19, 0, &to.any, sizeof(to)) == 19);
	client = opened_inet(fd, "udp:");
	note(&client, WROTE, 19);
}

static void unix_stream(const char *path)
{
	struct sockaddr_un a = { .sun_family = AF_UNIX };
	socklen_t size = offsetof(struct sockaddr_un, sun_path) + strlen(path);
	struct file listener, client, server;
	char name[NAME_SIZE];

	snprintf(name, sizeof(name), "unix:%s", path);
	snprintf(a.sun_path, sizeof(a.sun_path), "%s", path);
	if (path[0] == '@')
		a.sun_path[0] = '\0';
	listener = opened(socket(AF_UNIX, SOCK_STREAM, 0), "unix", name);
	client = opened(socket(AF_UNIX, SOCK_STREAM, 0), "unix", name);
	require(bind(listener.fd, (struct sockaddr *)&a, size) == 0 && listen(listener.fd, 1) == 0);
	require(connect(client.fd, (struct sockaddr *)&a, size) == 0);
	server = opened(accept4(listener.fd, NULL, NULL, SOCK_CLOEXEC), "unix", name);
	talk(&client, &server);
}

static void unix_path(void)
{
	struct file where;

	name_on_disk(&where, "socket");
	unix_stream(where.name);
}

static void unix_abstract(void)
{
	unix_stream("@io_sockets");
}

static void full_socket_and_short_read(void)
{
	struct file s[2];
	long sent;

	open_socketpair(s, SOCK_STREAM | SOCK_NONBLOCK);
	WRITES(&s[1], 7, write(s[1].fd, buffer, 7));
	READS(&s[0], 7, read(s[0].fd, buffer, 64));
	while ((sent = send(s[0].fd, buffer, sizeof(buffer), 0)) > 0)
		note(&s[0], WROTE, sent);
	FAILS(&s[0], EAGAIN, sent);
	FAILS(&s[0], EAGAIN, read(s[0].fd, buffer, 64));
	close_file(&s[1]);
	FAILS(&s[0], EPIPE, send(s[0].fd, buffer, 5, MSG_NOSIGNAL));
}

static const struct io_case cases[] = {
	CASE(tcp_v4),
	CASE(tcp_v6),
	CASE(tcp_v4_mapped),
	CASE(udp_v4),
	CASE(udp_v6),
	CASE(udp_bound_by_sending),
	CASE(unix_path),
	CASE(unix_abstract),
	CASE(full_socket_and_short_read),
};

int main(int argc, char **argv)
{
	return run_cases(cases, COUNT(cases), argc, argv);
}
