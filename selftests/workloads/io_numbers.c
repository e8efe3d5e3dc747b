// SPDX-License-Identifier: GPL-2.0
/*
 * Makes descriptor numbers and paths mislead, and moves known bytes through them.
 * Descriptor 9 must be open for writing on ./inherited. See io_ledger.h.
 */
#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <sys/mman.h>
#include <sys/mount.h>

#include "io_ledger.h"

#define INHERITED_FD 9
#define EXEC_FD 3

static void number_reused_after_close(void)
{
	struct file a = open_filled("close.a", 101), b;

	close_file(&a);
	b = open_filled("close.b", 2002);
	require(a.fd == b.fd);
	require(syscall(SYS_close_range, b.fd, b.fd, 0) == 0);
	b = open_filled("close.c", 30003);
	require(a.fd == b.fd);
}

/* The new file is likely to get the old one's inode number too. */
static void number_and_inode_reused(void)
{
	for (int i = 1; i <= 5; i++) {
		char leaf[32];
		struct file f;

		sprintf(leaf, "inode.%d", i);
		f = open_filled(leaf, i * 11L);
		close_file(&f);
		require(unlink(leaf) == 0);
	}
}

static void number_reused_after_dup2(void)
{
	struct file a = open_filled("dup2.a", 13), b = open_filled("dup2.b", 170);

	require(dup2(b.fd, a.fd) == a.fd);
	WRITES(&b, 1900, write(a.fd, buffer, 1900));
	WRITES(&b, 23, write(fcntl(a.fd, F_DUPFD, 700), buffer, 23));
}

static void number_reused_after_exec(void)
{
	struct file f = open_disk("exec.before", O_WRONLY | O_CLOEXEC);

	require(f.fd == EXEC_FD);
	WRITES(&f, 31, write(f.fd, buffer, 31));
	require(execl("/proc/self/exe", "io_numbers", "execed", NULL) == 0);
}

static void execed(void)
{
	case_name = "number_reused_after_exec";
	require(open_filled("exec.after", 370).fd == EXEC_FD);
}

static void reopened(void)
{
	struct file f = open_filled("reopened", 410);

	close_file(&f);
	f = open_disk("reopened", O_RDONLY);
	READS(&f, 410, read(f.fd, buffer, 1000));
	close_file(&f);
}

static void opened_before_the_watch(void)
{
	struct file f = { .fd = INHERITED_FD };

	name_on_disk(&f, "inherited");
	WRITES(&f, 43, write(f.fd, buffer, 43));
}

static void inherited_by_a_child(void)
{
	struct file f = open_filled("forked", 47);
	pid_t pid = fork();

	if (pid)
		await_child(pid);
	else
		WRITES(&f, 530, write(f.fd, buffer, 530));
}

static void passed_over_a_socket(void)
{
	_Alignas(struct cmsghdr) char control[CMSG_SPACE(sizeof(int))] = {};
	struct iovec byte = { buffer, 1 };
	struct msghdr message = { .msg_iov = &byte, .msg_iovlen = 1, .msg_control = control,
				  .msg_controllen = sizeof(control) };
	struct cmsghdr *header = CMSG_FIRSTHDR(&message);
	struct file s[2], f;
	pid_t pid;

	open_socketpair(s, SOCK_STREAM);
	pid = fork();
	if (!pid) {
		f = open_disk("passed", O_WRONLY);
		header->cmsg_level = SOL_SOCKET;
		header->cmsg_type = SCM_RIGHTS;
		header->cmsg_len = CMSG_LEN(sizeof(int));
		memcpy(CMSG_DATA(header), &f.fd, sizeof(int));
		WRITES(&s[0], 1, sendmsg(s[0].fd, &message, 0));
		return;
	}
	await_child(pid);
	READS(&s[1], 1, recvmsg(s[1].fd, &message, 0));
	memcpy(&f.fd, CMSG_DATA(header), sizeof(int));
	name_on_disk(&f, "passed");
	WRITES(&f, 59, write(f.fd, buffer, 59));
}

static void relative_to_a_directory(void)
{
	struct file dir, f;

	require(mkdir("folder", 0700) == 0 && symlink("folder", "link") == 0);
	name_on_disk(&dir, "folder");
	name_on_disk(&f, "folder/leaf");
	dir = opened(open("link", O_DIRECTORY), "disk", dir.name);
	require(chdir("/") == 0);
	f = opened(openat(dir.fd, "../link/./leaf", O_CREAT | O_WRONLY, 0600), "disk", f.name);
	WRITES(&f, 61, write(f.fd, buffer, 61));
}

/* The child first meets the file when it is already gone. */
static void deleted(void)
{
	struct file f = open_filled("deleted", 67);
	pid_t pid;

	require(unlink("deleted") == 0);
	pid = fork();
	WRITES(&f, 710, write(f.fd, buffer, 710));
	if (pid)
		await_child(pid);
}

static void memfd(void)
{
	struct file f = opened(memfd_create("notes", 0), "memory", "/memfd:notes");

	WRITES(&f, 73, write(f.fd, buffer, 73));
}

static atomic_int reader_tid;

static void *read_pipe(void *pipe)
{
	const struct file *end = pipe;

	reader_tid = gettid();
	READS(end, 79, read(end->fd, buffer, 100));
	return NULL;
}

static void await_blocked_read(void)
{
	char path[64], text[16];
	struct file state;
	long length;

	while (!reader_tid)
		sched_yield();
	sprintf(path, "/proc/%d/task/%d/syscall", getpid(), reader_tid);
	state = opened(open(path, O_RDONLY), "pseudo", path);
	do {
		usleep(1000);
		length = pread(state.fd, text, sizeof(text) - 1, 0);
		require(length > 0);
		note(&state, READ, length);
		text[length] = '\0';
	} while (text[0] == 'r' || strtol(text, NULL, 10) != SYS_read);
}

static void number_reused_under_a_reader(void)
{
	struct file p[2], f;
	pthread_t thread;

	open_pipe(p, 0);
	require(pthread_create(&thread, NULL, read_pipe, &p[0]) == 0);
	await_blocked_read();
	close_file(&p[0]);
	f = open_filled("usurper", 830);
	require(f.fd == p[0].fd);
	WRITES(&p[1], 79, write(p[1].fd, buffer, 79));
	require(pthread_join(thread, NULL) == 0);
}

static void umount_after_close(void)
{
	struct file f;

	require(mkdir("mount", 0700) == 0 && mount("tmpfs", "mount", "tmpfs", 0, NULL) == 0);
	name_on_disk(&f, "mount/leaf");
	f = opened(creat(f.name, 0600), "memory", f.name);
	WRITES(&f, 89, write(f.fd, buffer, 89));
	close_file(&f);
	require(umount("mount") == 0);
}

static void wrong_way_and_bad_memory(void)
{
	struct file f = open_disk("errors", O_WRONLY), p[2];

	FAILS(&f, EBADF, read(f.fd, buffer, 10));
	FAILS(&f, EFAULT, syscall(SYS_write, f.fd, NULL, 10));
	open_pipe(p, 0);
	FAILS(&p[0], EINVAL, fsync(p[0].fd));
	FAILS(&p[0], ESPIPE, pread(p[0].fd, buffer, 1, 0));
}

static const struct io_case cases[] = {
	CASE(number_reused_after_close),
	CASE(number_and_inode_reused),
	CASE(number_reused_after_dup2),
	CASE(number_reused_after_exec),
	CASE(reopened),
	CASE(opened_before_the_watch),
	CASE(inherited_by_a_child),
	CASE(passed_over_a_socket),
	CASE(relative_to_a_directory),
	CASE(deleted),
	CASE(memfd),
	CASE(number_reused_under_a_reader),
	CASE(umount_after_close),
	CASE(wrong_way_and_bad_memory),
};

int main(int argc, char **argv)
{
	if (argc > 1 && !strcmp(argv[1], "execed")) {
		execed();
		return 0;
	}
	require(syscall(SYS_close_range, EXEC_FD, INHERITED_FD - 1, 0) == 0);
	return run_cases(cases, COUNT(cases), argc, argv);
}
