// SPDX-License-Identifier: GPL-2.0
/*
 * Moves known bytes with io_uring and native AIO. See io_ledger.h. The argument
 * "unseen" makes four requests instead that no tracepoint shows in full.
 */
#include <liburing.h>
#include <linux/aio_abi.h>

#include "io_ledger.h"

static struct iovec pieces[] = { { buffer, 5 }, { buffer, 600 } };
static struct io_uring ring;

static void start_ring(unsigned int flags)
{
	require(io_uring_queue_init(8, &ring, flags) == 0);
	opened(ring.ring_fd, "anon", "anon_inode:[io_uring]");
}

static struct io_uring_sqe *last_sqe;

static struct io_uring_sqe *sqe(void)
{
	last_sqe = io_uring_get_sqe(&ring);
	require(last_sqe);
	return last_sqe;
}

/* Submits what is prepared, and returns the next result as a syscall would. */
static long result(void)
{
	struct io_uring_cqe *cqe;
	long value;

	require(io_uring_submit(&ring) >= 0 && io_uring_wait_cqe(&ring, &cqe) == 0);
	value = cqe->res;
	io_uring_cqe_seen(&ring, cqe);
	errno = value < 0 ? (int)-value : 0;
	return value;
}

static void read_and_write(const char *leaf, unsigned int flags)
{
	struct file f = open_disk(leaf, O_RDWR | O_TRUNC);

	io_uring_prep_write(sqe(), f.fd, buffer, 7001, 0);
	last_sqe->flags = flags;
	WRITES(&f, 7001, result());
	io_uring_prep_writev(sqe(), f.fd, pieces, 2, 7001);
	last_sqe->flags = flags;
	WRITES(&f, 605, result());
	io_uring_prep_fsync(sqe(), f.fd, 0);
	SYNCS(&f, result());
	io_uring_prep_read(sqe(), f.fd, buffer, 9000, 6);
	last_sqe->flags = flags;
	READS(&f, 7600, result());
	io_uring_prep_readv(sqe(), f.fd, pieces, 2, 0);
	READS(&f, 605, result());
}

static void uring_files(void)
{
	start_ring(0);
	read_and_write("uring", 0);
}

static void uring_through_workers(void)
{
	start_ring(0);
	read_and_write("uring.workers", IOSQE_ASYNC);
}

static void uring_polled_by_the_kernel(void)
{
	start_ring(IORING_SETUP_SQPOLL);
	read_and_write("uring.sqpoll", 0);
}

/* Slot 1 is not descriptor 1. */
static void uring_fixed_files_and_buffers(void)
{
	struct file f = open_disk("uring.fixed", O_RDWR | O_TRUNC);
	struct iovec whole = { buffer, 8192 };
	int slots[] = { -1, f.fd };

	start_ring(0);
	require(io_uring_register_files(&ring, slots, 2) == 0);
	require(io_uring_register_buffers(&ring, &whole, 1) == 0);
	close_file(&f);
	io_uring_prep_write_fixed(sqe(), 1, buffer, 4111, 0, 0);
	last_sqe->flags = IOSQE_FIXED_FILE;
	WRITES(&f, 4111, result());
	io_uring_prep_read_fixed(sqe(), 1, buffer, 8192, 100, 0);
	last_sqe->flags = IOSQE_FIXED_FILE;
	READS(&f, 4011, result());
}

static void uring_sockets(void)
{
	struct msghdr message = { .msg_iov = pieces, .msg_iovlen = 2 };
	struct file s[2];

	start_ring(0);
	open_socketpair(s, SOCK_STREAM);
	io_uring_prep_recv(sqe(), s[1].fd, buffer, 1000, 0);
	require(io_uring_submit(&ring) == 1);
	WRITES(&s[0], 83, write(s[0].fd, buffer, 83));
	READS(&s[1], 83, result());
	io_uring_prep_send(sqe(), s[1].fd, buffer, 97, 0);
	WRITES(&s[1], 97, result());
	io_uring_prep_sendmsg(sqe(), s[1].fd, &message, 0);
	WRITES(&s[1], 605, result());
	io_uring_prep_recvmsg(sqe(), s[0].fd, &message, 0);
	READS(&s[0], 605, result());
}

static void uring_peeks_and_truncation(void)
{
	struct msghdr message = { .msg_iov = pieces, .msg_iovlen = 2 };
	struct file s[2];

	start_ring(IORING_SETUP_SQE128);
	open_socketpair(s, SOCK_DGRAM);
	WRITES(&s[0], 311, write(s[0].fd, buffer, 311));
	io_uring_prep_recv(sqe(), s[1].fd, buffer, 1000, MSG_PEEK);
	require(result() == 311);
	note(&s[1], READ, 0);
	io_uring_prep_recvmsg(sqe(), s[1].fd, &message, MSG_PEEK);
	require(result() == 311);
	note(&s[1], READ, 0);
	io_uring_prep_recv(sqe(), s[1].fd, buffer, 13, MSG_TRUNC);
	require(result() == 311);
	note(&s[1], READ, 13);
}

/* What is opened into a slot is not the descriptor with that number. */
static void uring_opens_and_closes(void)
{
	struct file f;

	start_ring(0);
	io_uring_prep_openat(sqe(), AT_FDCWD, "uring.opened", O_CREAT | O_RDWR, 0600);
	f.fd = (int)result();
	name_on_disk(&f, "uring.opened");
	note(&f, OPENED, 0);
	io_uring_prep_close(sqe(), f.fd);
	require(result() == 0);
	note(&f, CLOSED, 0);

	f = open_disk("uring.opened", O_RDWR);
	require(io_uring_register_files_sparse(&ring, f.fd + 1) == 0);
	require(io_uring_register_file_alloc_range(&ring, f.fd, 1) == 0);
	io_uring_prep_openat(sqe(), AT_FDCWD, "uring.slot", O_CREAT | O_RDWR, 0600);
	last_sqe->file_index = IORING_FILE_INDEX_ALLOC;
	require(result() == f.fd);
	io_uring_prep_close_direct(sqe(), f.fd);
	require(result() == 0);
}

static void uring_errors(void)
{
	struct file f = open_disk("uring.errors", O_WRONLY);

	start_ring(0);
	io_uring_prep_read(sqe(), f.fd, buffer, 10, 0);
	FAILS(&f, EBADF, result());
	io_uring_prep_nop(sqe());
	require(result() == 0);
}

static aio_context_t context;

static struct iocb request(const struct file *file, int opcode, void *data, long size, long offset)
{
	return (struct iocb){ .aio_fildes = file->fd, .aio_lio_opcode = opcode, .aio_nbytes = size,
			      .aio_buf = (unsigned long)data, .aio_offset = offset };
}

static void submit(struct iocb *iocb)
{
	require(context || syscall(SYS_io_setup, 8, &context) == 0);
	require(syscall(SYS_io_submit, context, 1, &iocb) == 1);
}

static long aio(struct iocb iocb)
{
	struct io_event event;

	submit(&iocb);
	require(syscall(SYS_io_getevents, context, 1, 1, &event, NULL) == 1);
	errno = event.res < 0 ? (int)-event.res : 0;
	return event.res;
}

static void aio_buffered(void)
{
	struct file f = open_disk("aio", O_RDWR | O_TRUNC);

	WRITES(&f, 1013, aio(request(&f, IOCB_CMD_PWRITE, buffer, 1013, 0)));
	WRITES(&f, 605, aio(request(&f, IOCB_CMD_PWRITEV, pieces, 2, 1013)));
	SYNCS(&f, aio(request(&f, IOCB_CMD_FSYNC, NULL, 0, 0)));
	READS(&f, 1600, aio(request(&f, IOCB_CMD_PREAD, buffer, 5000, 18)));
	READS(&f, 605, aio(request(&f, IOCB_CMD_PREADV, pieces, 2, 0)));
}

static void aio_direct_in_a_batch(void)
{
	struct file a = open_disk("aio.a", O_RDWR | O_DIRECT);
	struct file b = open_disk("aio.b", O_RDWR | O_DIRECT);
	struct iocb one = request(&a, IOCB_CMD_PWRITE, buffer, 8192, 0);
	struct iocb two = request(&b, IOCB_CMD_PWRITE, buffer, 12288, 0);
	struct iocb *batch[] = { &one, &two };
	struct io_event events[2];

	require(syscall(SYS_io_setup, 8, &context) == 0);
	require(syscall(SYS_io_submit, context, 2, batch) == 2);
	require(syscall(SYS_io_pgetevents, context, 2, 2, events, NULL, NULL) == 2);
	require(events[0].res + events[1].res == 8192 + 12288);
	note(&a, WROTE, 8192);
	note(&b, WROTE, 12288);
	FAILS(&a, EINVAL, aio(request(&a, IOCB_CMD_PREAD, buffer, 100, 1)));
}

static void unseen(void)
{
	struct file f = open_disk("unseen", O_RDWR), p[2];
	struct iocb never_reaped = request(&f, IOCB_CMD_PWRITE, buffer, 10, 0);

	start_ring(0);
	for (int i = 0; i < 2; i++) {
		io_uring_prep_write(sqe(), f.fd, buffer, 10, 0);
		last_sqe->flags = IOSQE_CQE_SKIP_SUCCESS | IOSQE_IO_LINK;
	}
	io_uring_prep_nop(sqe());
	require(result() == 0);
	open_pipe(p, 0);
	io_uring_prep_splice(sqe(), f.fd, 0, p[1].fd, -1, 7, 0);
	require(result() == 7);
	submit(&never_reaped);
	require(syscall(SYS_io_destroy, context) == 0);
}

static const struct io_case cases[] = {
	CASE(uring_files),
	CASE(uring_through_workers),
	CASE(uring_polled_by_the_kernel),
	CASE(uring_fixed_files_and_buffers),
	CASE(uring_sockets),
	CASE(uring_peeks_and_truncation),
	CASE(uring_opens_and_closes),
	CASE(uring_errors),
	CASE(aio_buffered),
	CASE(aio_direct_in_a_batch),
};

int main(int argc, char **argv)
{
	if (argc > 1 && !strcmp(argv[1], "unseen")) {
		unseen();
		return 0;
	}
	return run_cases(cases, COUNT(cases), argc, argv);
}
