// SPDX-License-Identifier: GPL-2.0
/* Cgroups, sockets, and pages and files that take time to reach. */
#include <arpa/inet.h>
#include <fcntl.h>
#include <linux/userfaultfd.h>
#include <netinet/in.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "setups.h"

/* The port is in the same place in both. */
union address {
	struct sockaddr any;
	struct sockaddr_in v4;
	struct sockaddr_in6 v6;
};

void t_cgroup_set(const char *cgroup, const char *file, const char *value)
{
	char *path = t_format("%s/%s", cgroup, file);
	int result = t_write_file(path, "%s\n", value);

	if (result)
		t_die("writing %s to %s: %s", value, path, strerror(-result));
	free(path);
}

char *t_cgroup_new(const char *parent, const char *controller)
{
	char *path = t_format("%s/systrace-test.XXXXXX", parent);

	if (controller)
		t_cgroup_set(parent, "cgroup.subtree_control", t_format("+%s", controller));
	if (!mkdtemp(path))
		t_die("%s: %m", path);
	return path;
}

void t_cgroup_move(const char *cgroup, pid_t pid)
{
	char *text = t_format("%d", pid);

	t_cgroup_set(cgroup, "cgroup.procs", text);
	free(text);
}

static union address own_address(int socket)
{
	union address address = {};
	socklen_t size = sizeof(address);

	t_must(getsockname(socket, &address.any, &size));
	return address;
}

int t_port(int socket)
{
	return ntohs(own_address(socket).v4.sin_port);
}

int t_socket_bound(int family, int type)
{
	int fd = (int)t_must(socket(family, type, 0));
	union address address = { .v6.sin6_family = family };

	if (family == AF_INET)
		address.v4.sin_addr.s_addr = htonl(INADDR_LOOPBACK);
	else
		address.v6.sin6_addr = in6addr_loopback;
	t_must(bind(fd, &address.any, sizeof(address)));
	if (type == SOCK_STREAM)
		t_must(listen(fd, 8));
	return fd;
}

int t_socket_to(int server, int type)
{
	union address address = own_address(server);
	int fd = (int)t_must(socket(address.any.sa_family, type, 0));

	t_must(connect(fd, &address.any, sizeof(address)));
	return fd;
}

void t_socket_pair(int family, int type, int pair[2])
{
	int server = t_socket_bound(family, type);
	union address client;

	pair[1] = t_socket_to(server, type);
	client = own_address(pair[1]);
	if (type == SOCK_STREAM) {
		pair[0] = (int)t_must(accept(server, NULL, NULL));
		close(server);
	} else {
		t_must(connect(server, &client.any, sizeof(client)));
		pair[0] = server;
	}
}

char *t_socket_glob(int socket)
{
	union address own = own_address(socket), peer = {};
	const char *host = own.any.sa_family == AF_INET ? "127.0.0.1" : "\\[::1\\]";
	socklen_t size = sizeof(int);
	const char *protocol;
	int type;

	t_must(getsockopt(socket, SOL_SOCKET, SO_TYPE, &type, &size));
	protocol = type == SOCK_STREAM ? "tcp" : "udp";
	size = sizeof(peer);
	if (getpeername(socket, &peer.any, &size))
		return t_format("%s:%s:%d", protocol, host, t_port(socket));
	return t_format("%s:%s:%d->%s:%d", protocol, host, t_port(socket), host,
			ntohs(peer.v4.sin_port));
}

char *t_inode_glob(const char *prefix, int fd)
{
	struct stat status;

	t_must(fstat(fd, &status));
	return t_format("%s:\\[%lu\\]", prefix, status.st_ino);
}

void *t_stuck_page(int *release)
{
	size_t size = getpagesize();
	void *page = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	struct uffdio_api api = { .api = UFFD_API };
	struct uffdio_register range = {
		.range = { (uintptr_t)page, size },
		.mode = UFFDIO_REGISTER_MODE_MISSING,
	};

	*release = (int)t_must(syscall(SYS_userfaultfd, O_CLOEXEC));
	t_must(ioctl(*release, UFFDIO_API, &api));
	t_must(ioctl(*release, UFFDIO_REGISTER, &range));
	return page;
}

char *t_cold_file(size_t size)
{
	static const char block[1 << 16];
	char *path = t_format("%s/cold", t_scratch());
	int fd = (int)t_must(open(path, O_WRONLY | O_CREAT, 0644));

	for (size_t done = 0; done < size; done += sizeof(block))
		t_must(write(fd, block, sizeof(block)));
	t_must(fsync(fd));
	t_must(-posix_fadvise(fd, 0, 0, POSIX_FADV_DONTNEED));
	close(fd);
	return path;
}

/* A watch is counted before it has found its tasks, so the tool must also be past that request. */
static bool is_watching(pid_t tool)
{
	long call = t_stat("watches") == 2 ? t_task_syscall(tool) : -1;

	return call == SYS_ppoll || call == SYS_write || call == SYS_writev;
}

struct t_run t_start_watching(const char *const argv[])
{
	struct t_run tool;

	t_wait_until(t_stat("watches") == 1);
	tool = t_startv(argv);
	t_wait_until(is_watching(tool.pid) || t_task_state(tool.pid) == 'Z');
	return tool;
}

pid_t t_sleeper(void)
{
	pid_t pid = t_fork();

	if (!pid)
		for (;;)
			t_sleep(1000 * T_SECOND);
	t_wait_syscall(pid, SYS_clock_nanosleep);
	return pid;
}

void t_call_getpgid(long times)
{
	while (times-- > 0)
		syscall(SYS_getpgid, 0);
}

struct t_worker t_worker_new(void)
{
	int orders[2], done[2];
	long times;
	pid_t pid;

	t_must(pipe(orders));
	t_must(pipe(done));
	pid = t_fork();
	if (pid)
		return (struct t_worker){ pid, orders[1], done[0] };
	while (read(orders[0], &times, sizeof(times)) > 0) {
		t_call_getpgid(times);
		t_send(done[1]);
	}
	_exit(1);
}

void t_order(struct t_worker worker, long times)
{
	t_must(write(worker.orders, &times, sizeof(times)));
	t_receive(worker.done);
}

void t_reap_ok(pid_t pid)
{
	int status = t_reap(pid);

	if (status)
		t_die("child %d ended with status %d", pid, status);
}

void t_send(int fd)
{
	t_must(write(fd, "x", 1));
}

void t_receive(int fd)
{
	char byte;

	if (t_must(read(fd, &byte, 1)) != 1)
		t_die("the other end of a pipe has gone");
}
