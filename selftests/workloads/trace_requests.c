// SPDX-License-Identifier: GPL-2.0
/* trace_requests aio|uring: requests, and their lines under --strings 8. It makes the file "asked" where it runs. */
#include <fcntl.h>
#include <liburing.h>
#include <sys/utsname.h>
#include <linux/aio_abi.h>

#include "trace_expect.h"
#include "workload.h"

static void through_aio(int fd)
{
	struct iocb request = {
		.aio_data = 0x77, .aio_lio_opcode = IOCB_CMD_PWRITE, .aio_fildes = fd, .aio_buf = (uintptr_t)"abcde",
		.aio_nbytes = 5, .aio_offset = 5000000000,
	};
	aio_context_t context = 0;

	CALL(io_setup, 4, &context);
	expect("io_setup(nr_events: 4, ctxp: [%#lx])", context);
	CALL(io_submit, context, 1L, &(struct iocb *){ &request });
	expect("io_submit(*, nr: 1, iocbpp: [{data: 0x77, lio_opcode: PWRITE, fildes: %d, buf: \"abcde\", nbytes: 5, offset: 5000000000}])", fd);
	CALL(io_getevents, context, 1L, 1L, &(struct io_event){}, NULL);
	printf("aio:pwrite(fd: %d<*/asked>, len: 5, offset: 5000000000) = 5\n", fd);
	expect("io_getevents(*, events: [{data: 0x77, obj: %p, res: 5, res2: 0}], timeout: NULL)", &request);
}

static void finish(struct io_uring *ring)
{
	must(io_uring_submit_and_wait(ring, 1));
	io_uring_cq_advance(ring, 1);
}

/* On PREEMPT_RT a file is named after its first request's line, and which thread ends a request varies. */
static const char *name_in_request(void)
{
	struct utsname kernel;

	must(uname(&kernel));
	return strstr(kernel.version, "PREEMPT_RT") ? "*" : "*/asked";
}

static void through_uring(int fd)
{
	const char *name = name_in_request();
	struct __kernel_timespec brief = { 0, 1000 };
	struct io_uring_params params = { .flags = IORING_SETUP_CLAMP };
	struct io_uring ring;
	char bytes[100];

	must(io_uring_queue_init_params(4, &ring, &params));
	printf("io_uring_setup(entries: 4, params: {sq_entries: 4, cq_entries: 8, flags: CLAMP, *, features: SINGLE_MMAP|*, cqes: %u, *}}) = %d<*>\n",
	       params.cq_off.cqes, ring.ring_fd);
	CALL(io_uring_register, ring.ring_fd, IORING_REGISTER_FILES, &fd, 1);
	expect("io_uring_register(*, opcode: REGISTER_FILES, arg: [%d], nr_args: 1)", fd);
	io_uring_prep_read(io_uring_get_sqe(&ring), fd, bytes, sizeof(bytes), 5000000002);
	finish(&ring);
	printf("~io_uring:read(fd: %d<%s>, len: 100, offset: 5000000002) = 3\n", fd, name);
	io_uring_prep_writev(io_uring_get_sqe(&ring), fd, (struct iovec[]){ { bytes, 2 }, { bytes, 9 } }, 2, 7);
	finish(&ring);
	printf("~io_uring:writev(fd: %d<%s>, vlen: 2, offset: 7) = 11\n", fd, name);
	io_uring_prep_fsync(io_uring_get_sqe(&ring), fd, 0);
	finish(&ring);
	printf("~io_uring:fsync(fd: %d<%s>) = 0\n", fd, name);
	io_uring_prep_openat(io_uring_get_sqe(&ring), AT_FDCWD, "asked", O_RDONLY, 0);
	finish(&ring);
	printf("~io_uring:openat() = *<%s>\n", name);
	io_uring_prep_timeout(io_uring_get_sqe(&ring), &brief, 0, 0);
	finish(&ring);
	puts("~io_uring:timeout() = -1 ETIME Timer expired");
}

int main(int argc, char **argv)
{
	int fd = (int)must(open("asked", O_RDWR | O_CREAT, 0600));

	must(ftruncate(fd, 5000000005));
	(argc > 1 && !strcmp(argv[1], "aio") ? through_aio : through_uring)(fd);
	return 0;
}
