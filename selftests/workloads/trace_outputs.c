// SPDX-License-Identifier: GPL-2.0
/* Calls that succeed without filling in their outputs, and numbers with two meanings; and their lines. */
#include <fcntl.h>
#include <netinet/in.h>
#include <signal.h>
#include <sys/resource.h>
#include <sys/shm.h>
#include <sys/xattr.h>

#include "trace_expect.h"
#include "workload.h"

#define USER_MODE_ONLY 1

static char stale[8] = { 'o', 'l', 'd' };

static void waits(void)
{
	struct rusage usage = { .ru_maxrss = 777 };
	pid_t child = must_fork();
	int status = 3 << 8;
	siginfo_t info;

	if (!child)
		_exit(pause());
	CALL(wait4, -1, &status, WNOHANG, &usage);
	expect("wait4(upid: -1, stat_addr: %p, options: WNOHANG, ru: %p)", &status, &usage);
	CALL(waitid, P_ALL, 0, &info, WEXITED | WNOHANG, &usage);
	expect("waitid(which: ALL, upid: 0, infop: {}, options: WNOHANG|WEXITED, ru: %p)", &usage);
	CALL(waitid, P_ALL, 0, NULL, WEXITED | WNOHANG, &usage);
	expect("waitid(which: ALL, upid: 0, infop: NULL, options: WNOHANG|WEXITED, ru: %p)", &usage);
	must(kill(child, SIGKILL));
	CALL(waitid, P_ALL, 0, NULL, WEXITED | WNOWAIT, &usage);
	expect("waitid(which: ALL, upid: 0, infop: NULL, options: WEXITED|WNOWAIT, ru: {*, maxrss: %ld})",
	       usage.ru_maxrss);
	CALL(wait4, -1, &status, WNOHANG, &usage);
	expect("wait4(upid: -1, stat_addr: [killed by SIGKILL], options: WNOHANG, ru: {*, maxrss: %ld})",
	       usage.ru_maxrss);
}

static void sizes(void)
{
	close((int)must(creat("labelled", 0600)));
	must(setxattr("labelled", "user.k", "new", 3, 0));
	CALL(getxattr, "labelled", "user.k", stale, 0L);
	expect("getxattr(pathname: \"labelled\", name: \"user.k\", value: %p, size: 0)", stale);
}

static void truncation(void)
{
	struct sockaddr_in address = { .sin_family = AF_INET, .sin_addr.s_addr = htonl(INADDR_LOOPBACK) };
	struct msghdr message = { .msg_iov = &(struct iovec){ stale, 3 }, .msg_iovlen = 1 };
	int pair[2], tcp = (int)must(socket(AF_INET, SOCK_STREAM, 0));

	must(socketpair(AF_UNIX, SOCK_DGRAM, 0, pair));
	must(write(pair[0], "abcdef", 6));
	CALL(recvfrom, pair[1], stale, 2L, MSG_TRUNC, NULL, NULL);
	expect("recvfrom(fd: %d<*>, ubuf: \"ab\", size: 2, flags: TRUNC, addr: NULL, addr_len: NULL)", pair[1]);

	/* It is its own peer. */
	must(bind(tcp, &address, sizeof(address)));
	must(getsockname(tcp, &address, &(socklen_t){ sizeof(address) }));
	must(connect(tcp, &address, sizeof(address)));
	must(write(tcp, "abcdef", 6));
	CALL(recvfrom, tcp, stale, 3L, MSG_TRUNC, NULL, NULL);
	expect("recvfrom(fd: %d<tcp:*>, ubuf: %p, size: 3, flags: TRUNC, addr: NULL, addr_len: NULL)", tcp, stale);
	CALL(recvmsg, tcp, &message, MSG_TRUNC);
	expect("recvmsg(fd: %d<tcp:*>, msg: {name: NULL, iov: [{base: %p, len: 3}], *}, flags: TRUNC)", tcp, stale);
}

/* Each fails, or makes a descriptor, depending on the kernel. */
static void numbers(void)
{
	CALL(shmget, IPC_PRIVATE, 0L, IPC_CREAT | SHM_HUGETLB | SHM_NORESERVE | 0600);
	expect("shmget(key: 0, size: 0, shmflg: CREAT|HUGETLB|NORESERVE|0600)");
	CALL(userfaultfd, O_CLOEXEC | USER_MODE_ONLY);
	expect("userfaultfd(flags: USER_MODE_ONLY|CLOEXEC) = *");
	CALL(pidfd_open, 0, O_EXCL);
	expect("pidfd_open(pid: 0, flags: THREAD)");
	for (long nr = -1; nr >= -2; nr--) {
		keep_result(syscall(nr, 1L, 2L, 3L, 4L, 5L, 6L));
		expect("syscall_%ld(arg0: 0x1, arg1: 0x2, arg2: 0x3, arg3: 0x4, arg4: 0x5, arg5: 0x6)", nr);
	}
}

int main(void)
{
	waits();
	sizes();
	truncation();
	numbers();
	return 0;
}
