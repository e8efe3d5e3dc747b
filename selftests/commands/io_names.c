// SPDX-License-Identifier: GPL-2.0
/* Which name bytes, errors and waits go under, when names change or are not what they seem. */
#include <arpa/inet.h>
#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <pthread.h>
#include <sched.h>
#include <sys/epoll.h>
#include <sys/mman.h>
#include <sys/mount.h>
#include <sys/stat.h>
#include <sys/syscall.h>

#include "kselftest_harness.h"
#include "setups.h"
#include "slow_fs.h"
#include "waiter.h"

static char bytes[1000];

/* Records a child that runs the statements, as systrace.data in the working directory. */
#define RECORD(...) do {									\
	int go[2];										\
												\
	t_must(pipe(go));									\
	pid_t watched = t_fork();								\
												\
	if (!watched) {										\
		t_receive(go[0]);								\
		__VA_ARGS__;									\
		_exit(0);									\
	}											\
	record_to_the_end(watched, go[1]);							\
} while (0)

static void record_to_the_end(pid_t child, int go)
{
	struct t_run tool = t_start_watching(T_ARGV("systrace", "record", "-p", t_format("%d", child)));

	t_wait_syscall(tool.pid, SYS_ppoll);
	t_send(go);
	t_reap_ok(child);
	tool = t_finish(tool);
	if (tool.status)
		t_die("%s", tool.err);
}

#define TABLE(key, command, ...) t_json_get(t_tool_json(command, "-i", "systrace.data", __VA_ARGS__), key)
#define FILES(...) TABLE("files", "io", "--by=file", __VA_ARGS__)

static int64_t written(json_object *files, const char *key, const char *name)
{
	return t_json_sum(files, "write_bytes", key, name);
}

static void append(const char *path, size_t size)
{
	int fd = t_must(open(path, O_WRONLY | O_APPEND | O_CREAT, 0600));

	t_must(write(fd, bytes, size));
	close(fd);
}

static char *enter_scratch(void)
{
	t_must(chdir(t_scratch()));
	return get_current_dir_name();
}

static void own_mounts(void)
{
	t_must(unshare(CLONE_NEWNS));
	t_must(mount(NULL, "/", NULL, MS_REC | MS_PRIVATE, NULL));
}

static void write_in_container(const char *from, const char *type, size_t size)
{
	T_IN_CHILD(own_mounts(); t_must(mount(from, "volume", type, type ? 0 : MS_BIND, NULL));
		   append("volume/log", size));
}

TEST(one_path_that_leads_to_several_places)
{
	char *top = enter_scratch(), *name = t_format("%s/volume/log", top), *b = t_format("%s/host b/log", top);
	json_object *files;

	t_must(mkdir("volume", 0700) | mkdir("a", 0700) | mkdir("host b", 0700) | mkdir("jail", 0700));
	RECORD(write_in_container("a", NULL, 1); write_in_container("a", NULL, 2);
	       write_in_container("host b", NULL, 4); write_in_container("none", "tmpfs", 8);
	       write_in_container("none", "tmpfs", 16); append(name, 32);
	       t_must(chroot("jail")); append("/log", 64));

	files = FILES("--path=log");
	EXPECT_EQ(63, written(files, "name", name));
	EXPECT_EQ(3, written(files, "host_name", t_format("%s/a/log", top)));
	EXPECT_EQ(4, written(files, "host_name", b));
	EXPECT_EQ(32, written(files, "host_name", name));
	EXPECT_EQ(64, written(files, "host_name", t_format("%s/jail/log", top)));
	EXPECT_EQ(64, written(files, "name", "/log"));
	ASSERT_NE(NULL, t_json_find(files, "write_bytes", "8"));
	EXPECT_EQ(NULL, t_json_get(t_json_find(files, "write_bytes", "8"), "host_name"));

	EXPECT_EQ(4, written(FILES(t_format("--path=%s/host b", top)), NULL, NULL));
	EXPECT_EQ(4, t_json_sum(TABLE("log", "io", "--log", "--kind=write", "--path", b), "bytes", NULL, NULL));
	EXPECT_NE(NULL, strstr(t_run("systrace", "io", "-i", "systrace.data").out, t_format("%s (%s)", name, b)));
}

#define LONGEST_NAME 40

/* Each name is a folder's and its file's, and ends where readable memory does. */
static void write_names_of_each_length(const char *mount_point)
{
	size_t page = getpagesize();
	char *memory = mmap(NULL, 2 * page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0), *name;

	t_must(mprotect(memory + page, page, PROT_NONE));
	own_mounts();
	t_must(mount("none", mount_point, "tmpfs", 0, NULL));
	t_must(chdir(mount_point));
	for (int length = 1; length <= LONGEST_NAME; length++) {
		name = memory + page - 1 - length;
		*name = 'A' + length % 26;
		t_must(mkdir(name, 0700));
		append(t_format("%s/%s", name, name), length);
	}
	t_must(chroot("."));
	append("B/rooted", 100);
}

TEST(names_of_any_length_under_a_mount_point)
{
	char *mount_point = t_format("%s/not (deleted)", enter_scratch()), *lines;
	char text[LONGEST_NAME + 1] = {}, *name;
	json_object *files;

	t_must(mkdir(mount_point, 0700));
	RECORD(write_names_of_each_length(mount_point));
	files = FILES("--limit=0");
	lines = t_run("systrace", "trace", "-i", "systrace.data").out;
	for (int length = 1; length <= LONGEST_NAME; length++) {
		name = text + LONGEST_NAME - length;
		*name = 'A' + length % 26;
		EXPECT_EQ(length, written(files, "name", t_format("%s/%s/%s", mount_point, name, name)));
		EXPECT_NE(NULL, strstr(lines, t_format("\"%s\"", name))) TH_LOG("no mkdir of %s", name);
	}
	EXPECT_EQ(100, written(files, "name", "/B/rooted"));
}

static void write_deep_down(int levels, size_t size)
{
	char name[251] = {};

	memset(name, 'd', sizeof(name) - 1);
	T_TIMES(levels)
		t_must(mkdir(name, 0700) | chdir(name));
	append("end", size);
}

static void write_through_renames(void)
{
	int fd;

	t_must(mkdir("old", 0700) | mkdir("old/inner", 0700));
	fd = t_must(creat("old/inner/log", 0600));
	t_must(write(fd, bytes, 1));
	t_must(rename("old", "new"));
	t_must(write(fd, bytes, 2));
	t_must(rename("new/inner", "moved"));
	t_must(write(fd, bytes, 4));
	t_must(mkdir("unrelated", 0700) | rename("unrelated", "old"));
	t_must(write(fd, bytes, 8));
}

TEST(paths_that_change_or_are_too_long)
{
	char *top = enter_scratch();
	json_object *report, *files, *deep;

	RECORD(write_through_renames(); write_deep_down(PATH_MAX / 250 + 1, 16));
	report = t_tool_json("io", "-i", "systrace.data");
	files = t_json_get(report, "files");
	EXPECT_EQ(1, written(files, "name", t_format("%s/old/inner/log", top)));
	EXPECT_EQ(2, written(files, "name", t_format("%s/new/inner/log", top)));
	EXPECT_EQ(12, written(files, "name", t_format("%s/moved/log", top)));

	deep = t_json_find(files, "write_bytes", "16");
	ASSERT_NE(NULL, deep);
	EXPECT_EQ(0, strncmp("...", t_json_string(deep, "name"), 3));
	EXPECT_STREQ("end", basename(t_json_string(deep, "name")));
	EXPECT_LT(0, t_json_int(t_json_get(report, "losses"), "cut_names"));
}

static struct sockaddr_in address_of(int socket)
{
	return (struct sockaddr_in){ AF_INET, htons(t_port(socket)), { htonl(INADDR_LOOPBACK) } };
}

static int connect_to(int fd, int server)
{
	struct sockaddr_in address = address_of(server);

	return connect(fd, (struct sockaddr *)&address, sizeof(address));
}

static void talk_to_each(int fd, int first, int second)
{
	struct sockaddr_in address = address_of(second);

	t_must(sendto(fd, bytes, 1, 0, (struct sockaddr *)&address, sizeof(address)));
	t_must(connect_to(fd, first));
	t_must(write(fd, bytes, 2));
	t_must(connect_to(fd, second));
	t_must(write(fd, bytes, 4));
	t_must(connect(fd, &(struct sockaddr){ AF_UNSPEC }, sizeof(struct sockaddr)));
	t_must(sendto(fd, bytes, 8, 0, (struct sockaddr *)&address, sizeof(address)));
}

/* A port that was asked for by number outlasts a disconnect. */
static int bound_by_number(void)
{
	int probe = t_socket_bound(AF_INET, SOCK_DGRAM), fd = t_must(socket(AF_INET, SOCK_DGRAM, 0));
	struct sockaddr_in address = address_of(probe);

	close(probe);
	t_must(bind(fd, (struct sockaddr *)&address, sizeof(address)));
	return fd;
}

static int not_listening(void)
{
	const struct sockaddr_in any = { AF_INET, 0, { htonl(INADDR_LOOPBACK) } };
	int fd = t_must(socket(AF_INET, SOCK_STREAM, 0));

	t_must(bind(fd, (const struct sockaddr *)&any, sizeof(any)));
	return fd;
}

enum learning { BY_CONNECT, BY_OPTION, BY_POLL, WAYS };

static void try_to_connect(int server, enum learning way)
{
	int fd = t_must(socket(AF_INET, SOCK_STREAM | (way == BY_CONNECT ? 0 : SOCK_NONBLOCK), 0)), error;

	connect_to(fd, server);
	t_must(poll(&(struct pollfd){ fd, POLLOUT }, 1, -1));
	if (way == BY_OPTION)
		t_must(getsockopt(fd, SOL_SOCKET, SO_ERROR, &error, &(socklen_t){ sizeof(error) }));
	close(fd);
}

static void try_each_way(int server)
{
	for (enum learning way = 0; way < WAYS; way++)
		try_to_connect(server, way);
}

static int64_t errors_of(int server)
{
	json_object *files = FILES(t_format("--path=tcp:*->127.0.0.1:%d", t_port(server)));

	return json_object_array_length(files) ? t_json_sum(files, "errors", NULL, NULL) : -1;
}

TEST(sockets_whose_peer_changes_or_refuses)
{
	int fd = bound_by_number(), first = t_socket_bound(AF_INET, SOCK_DGRAM);
	int second = t_socket_bound(AF_INET, SOCK_DGRAM), listener = t_socket_bound(AF_INET, SOCK_STREAM);
	int closed = not_listening();
	char *own = t_format("udp:127.0.0.1:%d", t_port(fd));
	json_object *files;

	enter_scratch();
	RECORD(talk_to_each(fd, first, second); try_to_connect(listener, BY_OPTION); try_each_way(closed));
	files = FILES("--path=udp:*");
	EXPECT_EQ(9, written(files, "name", own));
	EXPECT_EQ(2, written(files, "name", t_format("%s->127.0.0.1:%d", own, t_port(first))));
	EXPECT_EQ(4, written(files, "name", t_format("%s->127.0.0.1:%d", own, t_port(second))));
	EXPECT_EQ(0, errors_of(listener));
	EXPECT_EQ(WAYS, errors_of(closed));
}

static void send_when_polled(pid_t poller, int fd)
{
	t_wait_until(t_task_state(poller) == 'S' && t_task_syscall(poller) == SYS_epoll_pwait);
	t_send(fd);
}

/* The first wait is the socket's, which ends it. The last times out. */
static void poll_for_two_reasons(const int pair[2])
{
	int epoll = t_must(epoll_create1(0));
	struct epoll_event event = { .events = EPOLLIN | EPOLLONESHOT };
	pid_t poller = getpid();

	t_must(epoll_ctl(epoll, EPOLL_CTL_ADD, pair[0], &event));
	if (!t_fork()) {
		send_when_polled(poller, pair[1]);
		/* On arm64, pause() is a poll. */
		sigsuspend(&(sigset_t){});
	}
	t_must(epoll_pwait(epoll, &event, 1, -1, NULL));
	t_must(epoll_pwait(epoll, &event, 1, 50, NULL));
}

TEST(a_row_has_its_waits_by_reason)
{
	json_object *report, *reasons, *all, *waits;
	int pair[2];

	/* Not under the watch: a connect waits too, if the kernel leaves its packet to ksoftirqd. */
	t_socket_pair(AF_INET, SOCK_STREAM, pair);
	enter_scratch();
	RECORD(poll_for_two_reasons(pair));
	report = t_tool_json("time", "-i", "systrace.data");
	all = t_json_get(t_json_get(report, "totals"), "reasons");
	waits = t_json_get(report, "waits");
	reasons = t_json_get(t_json_find(waits, "name", "anon_inode:[eventpoll]"), "reasons");
	EXPECT_EQ(t_json_int(all, "uwait.poll"), t_json_int(reasons, "uwait.poll"));
	reasons = t_json_get(t_json_find(waits, "type", "net"), "reasons");
	EXPECT_EQ(t_json_int(all, "net.tcp"), t_json_int(reasons, "net.tcp"));
}

struct stuck_exec {
	pid_t leader, sibling;
	int asked[2];
	char *path;
	int64_t held;
};

static void *look_up(void *data)
{
	struct stuck_exec *stuck = data;

	stuck->sibling = gettid();
	return access(stuck->path, F_OK) ? NULL : data;
}

static void exec_beside_a_lookup(struct stuck_exec *stuck)
{
	pthread_t sibling;

	stuck->leader = getpid();
	t_must(-pthread_create(&sibling, NULL, look_up, stuck));
	t_receive(stuck->asked[0]);
	t_must(execlp("true", "true", NULL));
}

TEST(an_exec_that_waits_for_its_threads_is_not_waiting_for_a_disk)
{
	struct t_slow_fs fs = t_slow_fs_mount(FUSE_LOOKUP);
	struct stuck_exec *stuck = t_shared(sizeof(*stuck));
	json_object *totals;

	stuck->path = t_format("%s/file", fs.folder);
	t_must(pipe(stuck->asked));
	enter_scratch();
	if (!t_fork()) {
		t_slow_fs_await(&fs);
		t_send(stuck->asked[1]);
		/* The exec kills the sibling, which cannot go before its request is answered. */
		t_wait_until(t_task_state(stuck->sibling) == 'D' && t_task_state(stuck->leader) == 'D');
		stuck->held = -t_now();
		t_sleep(50 * T_MS);
		stuck->held += t_now();
		t_slow_fs_answer(&fs);
		_exit(0);
	}
	RECORD(exec_beside_a_lookup(stuck));
	totals = t_json_get(t_tool_json("time", "-i", "systrace.data"), "totals");
	EXPECT_LE(T_AT_LEAST(stuck->held), t_json_int(t_json_get(totals, "reasons"), "uwait.child"));
}

TEST(a_slow_stat_is_a_request)
{
	struct t_slow_fs fs = t_slow_fs_mount(FUSE_LOOKUP);
	char *path = t_format("%s/file", fs.folder);
	int64_t *held = t_shared(sizeof(*held));
	json_object *row;
	struct stat status;

	enter_scratch();
	if (!t_fork()) {
		t_slow_fs_await(&fs);
		*held = -t_now();
		t_sleep(50 * T_MS);
		*held += t_now();
		t_slow_fs_answer(&fs);
		_exit(0);
	}
	RECORD(t_must(stat(path, &status)));
	row = t_json_find(TABLE("top", "io", "--top"), "name", "%s", path);
	ASSERT_NE(NULL, row);
	EXPECT_STREQ("metadata", t_json_string(row, "kind"));
	EXPECT_LE(*held - *held / 50, t_json_int(row, "duration_ns"));
	row = t_json_find(FILES("--path", path), "host_name", "%s", path);
	ASSERT_NE(NULL, row);
	EXPECT_LE(*held - *held / 50, t_json_int(row, "io_ns"));
}

T_MAIN("watch=time")
