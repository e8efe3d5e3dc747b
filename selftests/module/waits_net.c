// SPDX-License-Identifier: GPL-2.0
/* The reasons of net: each with a wait whose length is known, on a socket whose name is. */
#include <liburing.h>
#include <linux/netlink.h>
#include <poll.h>
#include <sys/epoll.h>
#include <sys/select.h>
#include <sys/socket.h>
#include <sys/un.h>

#include "kselftest_harness.h"
#include "setups.h"
#include "waiter.h"

T_BLOCKED_FIXTURE

#define W (&self->waiter)

static char buffer[1 << 16];

static void hold_then_send(struct t_waiter *waiter, int socket)
{
	t_waiter_hold(waiter, 'S');
	t_must(write(socket, "x", 1));
}

static bool receiving_waits(struct t_waiter *waiter, const int pair[2], enum st_reason reason,
			    const char *glob)
{
	T_BLOCK_IN(waiter, t_must(recv(pair[0], buffer, 1, 0)));
	hold_then_send(waiter, pair[1]);
	return t_waited(waiter, reason, glob);
}

TEST_F(blocked, tcp_read)
{
	int pair[2];

	t_socket_pair(AF_INET, SOCK_STREAM, pair);
	T_BLOCK_IN(W, t_must(read(pair[0], buffer, 1)));
	hold_then_send(W, pair[1]);
	EXPECT_TRUE(t_waited(W, ST_REASON_TCP, t_socket_glob(pair[0])));
}

TEST_F(blocked, tcp6_recv)
{
	int pair[2];

	t_socket_pair(AF_INET6, SOCK_STREAM, pair);
	EXPECT_TRUE(receiving_waits(W, pair, ST_REASON_TCP, t_socket_glob(pair[0])));
}

static void send_until_refused(int socket)
{
	while (send(socket, buffer, sizeof(buffer), MSG_NOSIGNAL) > 0)
		;
}

TEST_F(blocked, tcp_send_to_a_full_peer)
{
	int pair[2], small = 4096;

	t_socket_pair(AF_INET, SOCK_STREAM, pair);
	t_must(setsockopt(pair[0], SOL_SOCKET, SO_SNDBUF, &small, sizeof(small)));
	t_must(setsockopt(pair[1], SOL_SOCKET, SO_RCVBUF, &small, sizeof(small)));
	T_BLOCK_IN(W, send_until_refused(pair[0]));
	t_waiter_hold(W, 'S');
	t_must(shutdown(pair[0], SHUT_WR));
	EXPECT_TRUE(t_waited(W, ST_REASON_TCP, t_socket_glob(pair[0])));
}

TEST_F(blocked, tcp_accept)
{
	int server = t_socket_bound(AF_INET, SOCK_STREAM);

	T_BLOCK_IN(W, t_must(accept(server, NULL, NULL)));
	t_waiter_hold(W, 'S');
	t_socket_to(server, SOCK_STREAM);
	EXPECT_TRUE(t_waited(W, ST_REASON_TCP, t_socket_glob(server)));
}

TEST_F(blocked, udp)
{
	int pair[2];

	t_socket_pair(AF_INET, SOCK_DGRAM, pair);
	EXPECT_TRUE(receiving_waits(W, pair, ST_REASON_UDP, t_socket_glob(pair[0])));
}

/* The client has no address of its own, and goes by its server's. */
TEST_F(blocked, unix_client)
{
	struct sockaddr_un address = { .sun_family = AF_UNIX };
	int server = t_must(socket(AF_UNIX, SOCK_STREAM, 0)), pair[2];

	snprintf(address.sun_path, sizeof(address.sun_path), "%s/socket", t_scratch());
	t_must(bind(server, (struct sockaddr *)&address, sizeof(address)));
	t_must(listen(server, 1));
	pair[0] = t_must(socket(AF_UNIX, SOCK_STREAM, 0));
	t_must(connect(pair[0], (struct sockaddr *)&address, sizeof(address)));
	pair[1] = t_must(accept(server, NULL, NULL));
	EXPECT_TRUE(receiving_waits(W, pair, ST_REASON_UNIX, t_format("unix:%s", address.sun_path)));
}

TEST_F(blocked, netlink)
{
	int fd = t_must(socket(AF_NETLINK, SOCK_RAW, NETLINK_ROUTE));

	T_BLOCK_IN(W, recv(fd, buffer, 1, 0));
	t_waiter_hold(W, 'S');
	t_waiter_interrupt(W);
	EXPECT_TRUE(t_waited(W, ST_REASON_NET_OTHER, t_inode_glob("netlink", fd)));
}

TEST_F(blocked, poll_ended_by_tcp)
{
	int pair[2];

	t_socket_pair(AF_INET, SOCK_STREAM, pair);
	T_BLOCK_IN(W, t_must(poll(&(struct pollfd){ .fd = pair[0], .events = POLLIN }, 1, -1)));
	hold_then_send(W, pair[1]);
	EXPECT_TRUE(t_waited(W, ST_REASON_TCP, NULL));
}

TEST_F(blocked, select_ended_by_udp)
{
	fd_set set;
	int pair[2];

	t_socket_pair(AF_INET, SOCK_DGRAM, pair);
	FD_ZERO(&set);
	FD_SET(pair[0], &set);
	T_BLOCK_IN(W, t_must(select(pair[0] + 1, &set, NULL, NULL, NULL)));
	hold_then_send(W, pair[1]);
	EXPECT_TRUE(t_waited(W, ST_REASON_UDP, NULL));
}

TEST_F(blocked, epoll_ended_by_unix)
{
	int pair[2], epoll = t_must(epoll_create1(0));
	struct epoll_event event = { .events = EPOLLIN };

	t_must(socketpair(AF_UNIX, SOCK_STREAM, 0, pair));
	t_must(epoll_ctl(epoll, EPOLL_CTL_ADD, pair[0], &event));
	T_BLOCK_IN(W, t_must(epoll_wait(epoll, &event, 1, -1)));
	hold_then_send(W, pair[1]);
	EXPECT_TRUE(t_waited(W, ST_REASON_UNIX, NULL));
}

TEST_F(blocked, poll_on_a_socket_times_out)
{
	int pair[2];

	t_socket_pair(AF_INET, SOCK_STREAM, pair);
	T_RUN_IN(W, T_TIMES(4) poll(&(struct pollfd){ .fd = pair[0], .events = POLLIN }, 1, 10));
	EXPECT_TRUE(t_mostly_waited(W, ST_REASON_POLL, NULL));
	EXPECT_EQ(0, t_bucket_ns(t_waiter_end(W), ST_BUCKET_NET));
}

static void receive_through_a_ring(int socket)
{
	struct io_uring ring;

	t_must(io_uring_queue_init(4, &ring, 0));
	io_uring_prep_recv(io_uring_get_sqe(&ring), socket, buffer, 1, 0);
	t_must(io_uring_submit_and_wait(&ring, 1));
}

/* The kernel calls this wait iowait. */
TEST_F(blocked, io_uring_ended_by_tcp)
{
	int pair[2];

	t_socket_pair(AF_INET, SOCK_STREAM, pair);
	T_BLOCK_IN(W, receive_through_a_ring(pair[0]));
	hold_then_send(W, pair[1]);
	EXPECT_TRUE(t_waited(W, ST_REASON_TCP, NULL));
	EXPECT_EQ(0, t_bucket_ns(t_waiter_end(W), ST_BUCKET_DISK));
}

TEST_F(blocked, io_uring_on_a_silent_socket)
{
	int pair[2];

	t_socket_pair(AF_INET, SOCK_STREAM, pair);
	T_BLOCK_IN(W, receive_through_a_ring(pair[0]));
	t_waiter_hold(W, 'S');
	t_waiter_interrupt(W);
	EXPECT_TRUE(t_waited(W, ST_REASON_POLL, NULL));
	EXPECT_EQ(0, t_bucket_ns(t_waiter_end(W), ST_BUCKET_DISK));
}

T_BLOCKED_MAIN
