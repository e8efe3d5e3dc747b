// SPDX-License-Identifier: GPL-2.0
/* The fds table: its rows, and each form of name. */
#include <fcntl.h>
#include <linux/netlink.h>
#include <netinet/in.h>
#include <pthread.h>
#include <sys/eventfd.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>

#include "kselftest_harness.h"
#include "setups.h"

static char buffer[64];

static bool has_row(const char *filter)
{
	struct t_table fds = t_table_read("fds");

	if (t_table_count(&fds, "pid=%d %s", getpid(), filter) == 1)
		return true;
	fprintf(stderr, "# no single row has %s, among:\n", filter);
	for (long row = 0; row < fds.rows; row++) {
		if (t_cell_int(&fds, row, "pid") != getpid())
			continue;
		fputc('#', stderr);
		for (size_t i = 0; i < fds.columns; i++)
			fprintf(stderr, " %s", t_cell(&fds, row, fds.cells[i]));
		fputc('\n', stderr);
	}
	return false;
}

#define HAS_ROW(...) has_row(t_format(__VA_ARGS__))

/* Even a read that fails gives the descriptor a row. */
static bool is_named(int fd, const char *type, const char *name)
{
	t_must(fcntl(fd, F_SETFL, O_NONBLOCK));
	if (read(fd, buffer, sizeof(buffer)) < 0)
		buffer[0] = 0;
	return HAS_ROW("fd=%d type=%s name=%s", fd, type, name);
}

static char *by_inode(const char *prefix, int fd)
{
	struct stat status;

	t_must(fstat(fd, &status));
	return t_format("%s:[%lu]", prefix, status.st_ino);
}

static int create(const char *path)
{
	return (int)t_must(open(path, O_RDWR | O_CREAT, 0644));
}

TEST(counters_of_an_open_file)
{
	const char *path = t_format("%s/file", t_scratch());
	int fd = create(path);

	ASSERT_EQ(7, write(fd, buffer, 7));
	ASSERT_EQ(11, write(fd, buffer, 11));
	ASSERT_EQ(13, pread(fd, buffer, sizeof(buffer), 5));
	ASSERT_EQ(-1, pread(fd, buffer, 1, -1));
	ASSERT_EQ(0, fsync(fd));
	EXPECT_TRUE(HAS_ROW("fd=%d type=disk opens=1 syncs=1 errors=1 name=%s", fd, path));
	EXPECT_TRUE(HAS_ROW("fd=%d reads=1 read_bytes=13 writes=2 write_bytes=18", fd));
}

TEST(closed_descriptors_of_a_file_merge)
{
	const char *path = t_format("%s/file", t_scratch());
	int fds[] = { create(path), create(path), create(path) };

	for (int i = 0; i < 3; i++)
		ASSERT_EQ(1 << i, write(fds[i], buffer, 1 << i));
	close(fds[0]);
	close(fds[1]);
	EXPECT_TRUE(HAS_ROW("fd=- opens=2 write_bytes=3 name=%s", path));
	EXPECT_TRUE(HAS_ROW("fd=%d opens=1 write_bytes=4 name=%s", fds[2], path));
	close(fds[2]);
	EXPECT_TRUE(HAS_ROW("name=%s", path));
	EXPECT_TRUE(HAS_ROW("fd=- opens=3 writes=3 write_bytes=7 name=%s", path));
}

static void *write_five(void *fd)
{
	t_must(write(*(int *)fd, buffer, 5));
	return NULL;
}

TEST(threads_share_a_row)
{
	const char *path = t_format("%s/file", t_scratch());
	int fd = create(path);
	pthread_t threads[3];

	for (int i = 0; i < 3; i++)
		ASSERT_EQ(0, pthread_create(&threads[i], NULL, write_five, &fd));
	for (int i = 0; i < 3; i++)
		ASSERT_EQ(0, pthread_join(threads[i], NULL));
	EXPECT_TRUE(HAS_ROW("fd=%d opens=1 writes=3 write_bytes=15 name=%s", fd, path));
}

TEST(paths_are_escaped)
{
	const char *folder = t_scratch();

	EXPECT_TRUE(is_named(create(t_format("%s/a b\\c\nd\033", folder)), "disk",
			     t_format("%s/a\\040b\\134c\\012d\\033", folder)));
}

TEST(a_deleted_file_keeps_its_path)
{
	const char *path = t_format("%s/file", t_scratch());
	int fd = create(path);

	t_must(unlink(path));
	EXPECT_TRUE(is_named(t_must(dup(fd)), "disk", path));
}

TEST(types_of_file)
{
	const char *in_memory = t_format("/dev/shm/systrace-test.%d", getpid());
	int ends[2];

	EXPECT_TRUE(is_named(create(in_memory), "memory", in_memory));
	unlink(in_memory);
	EXPECT_TRUE(is_named(t_must(memfd_create("m", 0)), "memory", "/memfd:m"));
	EXPECT_TRUE(is_named(t_must(open("/proc/uptime", O_RDONLY)), "pseudo", "/proc/uptime"));
	EXPECT_TRUE(is_named(t_must(open("/sys/kernel/fscaps", O_RDONLY)), "pseudo",
			     "/sys/kernel/fscaps"));
	EXPECT_TRUE(is_named(t_must(open("/dev/zero", O_RDONLY)), "device", "/dev/zero"));
	EXPECT_TRUE(is_named(t_must(eventfd(0, 0)), "anon", "anon_inode:[eventfd]"));
	t_must(pipe(ends));
	EXPECT_TRUE(is_named(ends[0], "pipe", by_inode("pipe", ends[0])));
}

TEST(internet_sockets)
{
	int pair[2], fd;

	t_socket_pair(AF_INET, SOCK_STREAM, pair);
	for (int i = 0; i < 2; i++)
		EXPECT_TRUE(is_named(pair[i], "net", t_format("tcp:127.0.0.1:%d->127.0.0.1:%d",
							      t_port(pair[i]), t_port(pair[!i]))));
	t_socket_pair(AF_INET6, SOCK_STREAM, pair);
	EXPECT_TRUE(is_named(pair[1], "net", t_format("tcp:[::1]:%d->[::1]:%d", t_port(pair[1]),
						      t_port(pair[0]))));
	t_socket_pair(AF_INET6, SOCK_DGRAM, pair);
	EXPECT_TRUE(is_named(pair[0], "net", t_format("udp:[::1]:%d->[::1]:%d", t_port(pair[0]),
						      t_port(pair[1]))));
	fd = t_socket_bound(AF_INET, SOCK_DGRAM);
	EXPECT_TRUE(is_named(fd, "net", t_format("udp:127.0.0.1:%d", t_port(fd))));
}

/* Gives the client's end of a connection to this address. */
static int unix_client(const char *name, size_t length)
{
	int server = t_must(socket(AF_UNIX, SOCK_STREAM, 0));
	int client = t_must(socket(AF_UNIX, SOCK_STREAM, 0));
	struct sockaddr_un address = { .sun_family = AF_UNIX };
	socklen_t size = offsetof(struct sockaddr_un, sun_path) + length;

	memcpy(address.sun_path, name, length);
	t_must(bind(server, (struct sockaddr *)&address, size));
	t_must(listen(server, 1));
	t_must(connect(client, (struct sockaddr *)&address, size));
	t_must(accept(server, NULL, NULL));
	return client;
}

TEST(other_sockets)
{
	const char *path = t_format("%s/socket", t_scratch());
	int pair[2], fd = t_must(socket(AF_NETLINK, SOCK_RAW, NETLINK_ROUTE));

	EXPECT_TRUE(is_named(unix_client(path, strlen(path) + 1), "unix", t_format("unix:%s", path)));
	EXPECT_TRUE(is_named(unix_client("\0systrace test", 14), "unix", "unix:@systrace\\040test"));
	t_must(socketpair(AF_UNIX, SOCK_STREAM, 0, pair));
	EXPECT_TRUE(is_named(pair[0], "unix", by_inode("unix", pair[0])));
	EXPECT_TRUE(is_named(fd, "net", by_inode("netlink", fd)));
}

T_MAIN("")
