// SPDX-License-Identifier: GPL-2.0
/* trace_sockets: calls on its own sockets and pipes, and their lines under --strings 8. */
#include <arpa/inet.h>
#include <fcntl.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <sys/epoll.h>
#include <sys/stat.h>
#include <sys/un.h>

#include "trace_expect.h"

#define LOOPBACK "{family: INET, addr: 127.0.0.1, port: %d}"

static unsigned long inode_of(int fd)
{
	struct stat status;

	return fstat(fd, &status) ? 0 : status.st_ino;
}

static void stream(void)
{
	struct sockaddr_in address = { AF_INET, 0, { htonl(INADDR_LOOPBACK) } }, peer;
	int listener = socket(AF_INET, SOCK_STREAM, 0), client = socket(AF_INET, SOCK_STREAM, 0);
	socklen_t size = sizeof(address);
	int port, on = 1, server;
	char name[80], buf[16];

	if (bind(listener, (struct sockaddr *)&address, size))
		_exit(1);
	CALL(getsockname, listener, &address, &size);
	port = ntohs(address.sin_port);
	expect("getsockname(fd: %d<tcp:127.0.0.1:%d>, usockaddr: " LOOPBACK ", usockaddr_len: [16])",
	       listener, port, port);
	CALL(listen, listener, 5);
	expect("listen(fd: %d<tcp:127.0.0.1:%d>, backlog: 5)", listener, port);
	CALL(connect, client, &address, size);
	expect("connect(fd: %d<*>, uservaddr: " LOOPBACK ", addrlen: 16)", client, port);
	server = (int)CALL(accept4, listener, &peer, &size, SOCK_CLOEXEC);
	snprintf(name, sizeof(name), "%d<tcp:127.0.0.1:%d->127.0.0.1:%d>", server, port, ntohs(peer.sin_port));
	expect("accept4(fd: %d<tcp:127.0.0.1:%d>, upeer_sockaddr: " LOOPBACK ", upeer_addrlen: [16], flags: CLOEXEC) = %s",
	       listener, port, ntohs(peer.sin_port), name);
	CALL(setsockopt, server, SOL_TCP, TCP_NODELAY, &on, sizeof(on));
	expect("setsockopt(fd: %s, level: TCP, optname: NODELAY, optval: [1], optlen: 4)", name);
	CALL(getsockopt, server, SOL_SOCKET, SO_TYPE, &on, &size);
	expect("getsockopt(fd: %s, level: SOCKET, optname: TYPE, optval: [1], optlen: [4])", name);
	CALL(sendto, client, "GET /\r\n", 7L, MSG_NOSIGNAL, NULL, 0);
	expect("sendto(fd: %d<tcp:127.0.0.1:%d->127.0.0.1:%d>, buff: \"GET /\\r\\n\", len: 7, flags: NOSIGNAL, addr: NULL, addr_len: 0)",
	       client, ntohs(peer.sin_port), port);
	CALL(recvfrom, server, buf, 3L, MSG_PEEK | MSG_WAITALL, NULL, NULL);
	expect("recvfrom(fd: %s, ubuf: \"GET\", size: 3, flags: PEEK|WAITALL, addr: NULL, addr_len: NULL)", name);
	CALL(shutdown, server, SHUT_WR);
	expect("shutdown(fd: %s, how: WR)", name);
}

static void datagrams(void)
{
	struct sockaddr_un address = { AF_UNIX };
	struct sockaddr_in6 six = { AF_INET6, htons(53), 0, IN6ADDR_LOOPBACK_INIT };
	char text[16] = "hello", *name = address.sun_path + 1;
	struct iovec part = { text, 5 };
	struct msghdr message = { .msg_name = &address, .msg_iov = &part, .msg_iovlen = 1 };
	long fd = CALL(socket, AF_UNIX, SOCK_DGRAM | SOCK_NONBLOCK, 0);

	expect("socket(family: UNIX, type: DGRAM|NONBLOCK, protocol: 0) = %ld<unix:[%lu]>", fd, inode_of((int)fd));
	message.msg_namelen = 3 + sprintf(name, "trace-%d", getpid());
	CALL(bind, fd, &address, message.msg_namelen);
	expect("bind(fd: %ld<*>, umyaddr: {family: UNIX, path: @\"%s\"}, addrlen: %d)", fd, name,
	       message.msg_namelen);
	CALL(sendmsg, fd, &message, 0);
	expect("sendmsg(fd: %ld<unix:@%s>, msg: {name: {family: UNIX, path: @\"%s\"}, iov: [{base: \"hello\", len: 5}], iovlen: 1, controllen: 0, namelen: %u}, flags: 0)",
	       fd, name, name, message.msg_namelen);
	part.iov_len = 4;
	CALL(recvmsg, fd, &message, 0);
	expect("recvmsg(fd: %ld<unix:@%s>, msg: {name: {family: UNIX, path: @\"%s\"}, iov: [{base: \"hell\", len: 4}], iovlen: 1, controllen: 0, flags: TRUNC, namelen: %u}, flags: 0)",
	       fd, name, name, message.msg_namelen);
	CALL(sendmmsg, fd, ((struct mmsghdr[]){ { message }, { message } }), 2, 0);
	expect("sendmmsg(fd: %ld<unix:@%s>, mmsg: [{hdr: {name: {family: UNIX, path: @\"%s\"}, *}, len: 4}, {hdr: {name: {family: UNIX, *}, len: 4}], vlen: 2, flags: 0)",
	       fd, name, name);
	CALL(bind, -1, &six, sizeof(six));
	expect("bind(fd: -1, umyaddr: {family: INET6, addr: ::1, port: 53}, addrlen: 28)");
	CALL(socket, AF_INET, SOCK_DGRAM, IPPROTO_TCP);
	expect("socket(family: INET, type: DGRAM, protocol: TCP)");
}

static void waiting(void)
{
	struct epoll_event event = { EPOLLOUT | EPOLLET, { .u64 = 0x1122334455 } }, ready[4];
	int ends[2], epoll = epoll_create1(0);
	struct timespec timeout = { 30, 5 };
	struct pollfd polls[2];
	fd_set in, out, odd;

	CALL(pipe2, ends, O_CLOEXEC);
	expect("pipe2(fildes: [%d<pipe:[%lu]>, %d<pipe:[%lu]>], flags: CLOEXEC)", ends[0],
	       inode_of(ends[0]), ends[1], inode_of(ends[1]));
	polls[0] = (struct pollfd){ ends[0], POLLIN | POLLPRI, 0 };
	polls[1] = (struct pollfd){ ends[1], POLLOUT, 0 };
	CALL(ppoll, polls, 2, &timeout, NULL, 8L);
	expect("ppoll(ufds: [{fd: %d, events: IN|PRI}, {fd: %d, events: OUT, revents: OUT}], nfds: 2, tsp: 30.000000005s, sigmask: NULL, sigsetsize: 8)",
	       ends[0], ends[1]);

	FD_ZERO(&in);
	FD_SET(ends[0], &in);
	FD_SET(ends[1], &in);
	odd = out = in;
	timeout = (struct timespec){ 9, 0 };
	CALL(pselect6, ends[1] + 1, &in, &out, &odd, &timeout, NULL);
	expect("pselect6(n: %d, inp: [%d %d], outp: [%d %d], exp: [%d %d], tsp: 9.000000000s, sig: NULL) = 1 (inp: [], outp: [%d], exp: [])",
	       ends[1] + 1, ends[0], ends[1], ends[0], ends[1], ends[0], ends[1], ends[1]);

	CALL(epoll_ctl, epoll, EPOLL_CTL_ADD, ends[1], &event);
	expect("epoll_ctl(epfd: %d<anon_inode:[eventpoll]>, op: ADD, fd: %d<pipe:[%lu]>, event: {events: OUT|ET, data: 0x1122334455})",
	       epoll, ends[1], inode_of(ends[1]));
	CALL(epoll_pwait, epoll, ready, 4, -1, NULL, 8L);
	expect("epoll_pwait(epfd: %d<anon_inode:[eventpoll]>, events: [{events: OUT, data: 0x1122334455}], maxevents: 4, timeout: -1, sigmask: NULL, sigsetsize: 8)",
	       epoll);
	CALL(epoll_ctl, epoll, EPOLL_CTL_DEL, ends[1], &event);
	expect("epoll_ctl(epfd: %d<anon_inode:[eventpoll]>, op: DEL, fd: %d<pipe:[%lu]>)", epoll, ends[1],
	       inode_of(ends[1]));
}

int main(void)
{
	stream();
	datagrams();
	waiting();
	return 0;
}
