// SPDX-License-Identifier: GPL-2.0
/* Moves known bytes with each synchronous call that can move any. See io_ledger.h. */
#include <mqueue.h>
#include <sys/eventfd.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/sendfile.h>

#include "io_ledger.h"

static struct iovec pieces[] = { { buffer, 3 }, { buffer, 0 }, { buffer, 1000 } };

static void plain_and_positional(void)
{
	struct file f = open_disk("plain", O_RDWR | O_TRUNC);

	WRITES(&f, 4099, write(f.fd, buffer, 4099));
	WRITES(&f, 17, pwrite(f.fd, buffer, 17, 5000));
	READS(&f, 918, read(f.fd, buffer, 4096));
	READS(&f, 0, read(f.fd, buffer, 4096));
	READS(&f, 333, pread(f.fd, buffer, 333, 7));
	close_file(&f);
}

static void vectored(void)
{
	struct file f = open_disk("vectored", O_RDWR | O_TRUNC);

	WRITES(&f, 1003, writev(f.fd, pieces, 3));
	WRITES(&f, 3, pwritev(f.fd, pieces, 2, 2000));
	WRITES(&f, 1000, pwritev2(f.fd, pieces + 1, 2, 0, RWF_APPEND));
	READS(&f, 1003, readv(f.fd, pieces, 3));
	READS(&f, 103, preadv(f.fd, pieces, 3, 2900));
	READS(&f, 997, preadv2(f.fd, pieces, 3, -1, 0));
}

static void syncs(void)
{
	struct file f = open_filled("synced", 10);
	char *map;

	SYNCS(&f, fsync(f.fd));
	SYNCS(&f, fdatasync(f.fd));
	SYNCS(&f, sync_file_range(f.fd, 0, 0, SYNC_FILE_RANGE_WRITE));
	SYNCS(&f, syncfs(f.fd));
	map = mmap(NULL, 10, PROT_READ, MAP_SHARED, f.fd, 0);
	name_file(&f, "disk", "[mapped files]");
	SYNCS(&f, msync(map, 10, MS_SYNC));
	FAILS(&f, EINVAL, msync(map + 1, 10, MS_SYNC));
	name_file(&f, "disk", "[all files]");
	SYNCS(&f, syscall(SYS_sync));
}

static void send_and_receive(void)
{
	struct msghdr message = { .msg_iov = pieces, .msg_iovlen = 3 };
	struct file s[2];

	open_socketpair(s, SOCK_STREAM);
	WRITES(&s[0], 71, send(s[0].fd, buffer, 71, 0));
	READS(&s[1], 71, recv(s[1].fd, buffer, 500, 0));
	WRITES(&s[1], 1003, sendmsg(s[1].fd, &message, 0));
	message.msg_iovlen = 1;
	READS(&s[0], 3, recvmsg(s[0].fd, &message, 0));
}

/* These return a number of messages, and leave the lengths in the caller's array. */
static void multi_message(void)
{
	struct iovec sizes[] = { { buffer, 11 }, { buffer, 220 }, { buffer, 3300 } };
	struct mmsghdr messages[5] = {};
	struct file s[2];

	open_socketpair(s, SOCK_DGRAM);
	for (int i = 0; i < 5; i++) {
		messages[i].msg_hdr.msg_iov = &sizes[i % 3];
		messages[i].msg_hdr.msg_iovlen = 1;
		messages[i].msg_len = 77777;
	}
	require(sendmmsg(s[0].fd, messages, 3, 0) == 3);
	note(&s[0], WROTE, 3531);
	require(recvmmsg(s[1].fd, messages, 5, MSG_DONTWAIT, NULL) == 3);
	note(&s[1], READ, 3531);
}

static void peek_moves_nothing(void)
{
	struct msghdr message = { .msg_iov = pieces, .msg_iovlen = 3 };
	struct mmsghdr many = { .msg_hdr = message };
	struct file s[2];

	open_socketpair(s, SOCK_DGRAM);
	WRITES(&s[0], 90, write(s[0].fd, buffer, 90));
	require(recv(s[1].fd, buffer, 500, MSG_PEEK) == 90);
	require(recvmsg(s[1].fd, &message, MSG_PEEK) == 90);
	require(recvmmsg(s[1].fd, &many, 1, MSG_PEEK, NULL) == 1);
	for (int i = 0; i < 3; i++)
		note(&s[1], READ, 0);
	READS(&s[1], 90, recv(s[1].fd, buffer, 500, 0));
}

static void truncated_datagrams(void)
{
	struct msghdr message = { .msg_iov = pieces, .msg_iovlen = 3 };
	struct mmsghdr many = { .msg_hdr = message };
	struct file s[2];

	open_socketpair(s, SOCK_DGRAM);
	for (int i = 0; i < 4; i++)
		WRITES(&s[0], 2000, write(s[0].fd, buffer, 2000));
	require(recv(s[1].fd, buffer, 50, MSG_TRUNC) == 2000);
	note(&s[1], READ, 50);
	require(recvmsg(s[1].fd, &message, MSG_TRUNC) == 2000);
	note(&s[1], READ, 1003);
	require(recvmmsg(s[1].fd, &many, 1, MSG_TRUNC, NULL) == 1 && many.msg_len == 2000);
	note(&s[1], READ, 1003);
	READS(&s[1], 2000, recv(s[1].fd, buffer, 3000, MSG_TRUNC));
}

static void sendfile_counts_once(void)
{
	struct file from = open_filled("sendfile.from", 9001), s[2];
	struct file to = open_disk("sendfile.to", O_WRONLY);
	off_t offset = 9000;

	open_socketpair(s, SOCK_STREAM);
	COPIES(&from, &to, 9001, sendfile(to.fd, from.fd, NULL, 1 << 20));
	COPIES(&from, &s[0], 1, sendfile(s[0].fd, from.fd, &offset, 100));
}

static void splice_and_tee(void)
{
	struct file from = open_filled("splice.from", 5003), a[2], b[2];
	struct file to = open_disk("splice.to", O_WRONLY);

	open_pipe(a, 0);
	open_pipe(b, 0);
	COPIES(&from, &a[1], 5003, splice(from.fd, NULL, a[1].fd, NULL, 8000, 0));
	COPIES(&a[0], &b[1], 700, tee(a[0].fd, b[1].fd, 700, 0));
	COPIES(&a[0], &to, 5003, splice(a[0].fd, NULL, to.fd, NULL, 8000, 0));
}

static void vmsplice_goes_by_the_end(void)
{
	struct file p[2];

	open_pipe(p, 0);
	WRITES(&p[1], 1003, vmsplice(p[1].fd, pieces, 3, 0));
	READS(&p[0], 3, vmsplice(p[0].fd, pieces, 1, 0));
}

static void copy_file_range_counts_once(void)
{
	struct file from = open_filled("range.from", 12345);
	struct file to = open_disk("range.to", O_WRONLY);
	off_t in = 0, out = 20000;

	COPIES(&from, &to, 12345, copy_file_range(from.fd, NULL, to.fd, NULL, 1 << 20, 0));
	COPIES(&from, &from, 45, copy_file_range(from.fd, &in, from.fd, &out, 45, 0));
}

static void message_queue(void)
{
	struct file q = opened(mq_open("/io_moves", O_CREAT | O_RDWR, 0600, NULL), "pseudo",
			       "/io_moves");

	require(mq_send(q.fd, buffer, 61, 0) == 0);
	note(&q, WROTE, 61);
	READS(&q, 61, mq_receive(q.fd, buffer, sizeof(buffer), NULL));
	require(mq_unlink("/io_moves") == 0);
}

static void every_type_of_file(void)
{
	struct file zero = opened(open("/dev/zero", O_RDONLY), "device", "/dev/zero");
	struct file event = opened(eventfd(5, 0), "anon", "anon_inode:[eventfd]");
	struct file proc = opened(open("/proc/version", O_RDONLY), "pseudo", "/proc/version");
	struct file shm = opened(creat("/dev/shm/io_moves", 0600), "memory", "/dev/shm/io_moves");
	struct file netlink = { .fd = socket(AF_NETLINK, SOCK_RAW, 0) };

	READS(&zero, 4097, read(zero.fd, buffer, 4097));
	READS(&event, 8, read(event.fd, buffer, 100));
	READS(&proc, 13, read(proc.fd, buffer, 13));
	WRITES(&shm, 29, write(shm.fd, buffer, 29));
	require(unlink(shm.name) == 0);
	name_by_inode(&netlink, "net", "netlink");
	note(&netlink, OPENED, 0);
	FAILS(&netlink, EAGAIN, recv(netlink.fd, buffer, 1, MSG_DONTWAIT));
}

/* Each of these returns a positive number, or fills a buffer. */
static void calls_that_move_nothing(void)
{
	struct file f = open_filled("still", 100), dir;
	struct stat st;
	int left;

	require(mkdir("still.d", 0700) == 0);
	name_on_disk(&dir, "still.d");
	dir = opened(open("still.d", O_DIRECTORY), "disk", dir.name);
	require(syscall(SYS_getdents64, dir.fd, buffer, 4096) > 0);
	require(fstat(f.fd, &st) == 0 && lseek(f.fd, 40, SEEK_SET) == 40);
	require(ioctl(f.fd, FIONREAD, &left) == 0 && dup(f.fd) > 0);
	require(mmap(NULL, 100, PROT_READ, MAP_SHARED, f.fd, 0) != MAP_FAILED);
}

static const struct io_case cases[] = {
	CASE(plain_and_positional),
	CASE(vectored),
	CASE(syncs),
	CASE(send_and_receive),
	CASE(multi_message),
	CASE(peek_moves_nothing),
	CASE(truncated_datagrams),
	CASE(sendfile_counts_once),
	CASE(splice_and_tee),
	CASE(vmsplice_goes_by_the_end),
	CASE(copy_file_range_counts_once),
	CASE(message_queue),
	CASE(every_type_of_file),
	CASE(calls_that_move_nothing),
};

int main(int argc, char **argv)
{
	return run_cases(cases, COUNT(cases), argc, argv);
}
