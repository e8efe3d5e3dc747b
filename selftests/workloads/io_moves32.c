// SPDX-License-Identifier: GPL-2.0
/*
 * Moves known bytes with the calls of the i386 table, whose numbers and structs
 * differ from the native ones. It keeps the ledger that io_ledger.h describes.
 */
enum i386_call {
	EXIT = 1, READ = 3, WRITE = 4, OPEN = 5, CLOSE = 6, GETPID = 20, PIPE = 42, SOCKETCALL = 102,
	FSYNC = 118, READV = 145, WRITEV = 146, PREAD64 = 180, PWRITE64 = 181, GETCWD = 183,
	SENDFILE = 187, FSTAT64 = 197, SENDFILE64 = 239, IO_SETUP = 245, IO_GETEVENTS = 247,
	IO_SUBMIT = 248, SPLICE = 313, TEE = 315, VMSPLICE = 316, PREADV = 333, PWRITEV = 334,
	RECVMMSG = 337, SENDMMSG = 345, SOCKETPAIR = 360, SENDTO = 369, SENDMSG = 370,
	RECVFROM = 371, RECVMSG = 372, COPY_FILE_RANGE = 377, PREADV2 = 378, PWRITEV2 = 379,
	RECVMMSG_TIME64 = 417,
};

enum socketcall_op {
	SC_SOCKETPAIR = 8, SC_SEND = 9, SC_RECV = 10, SC_SENDTO = 11, SC_RECVFROM = 12,
	SC_SENDMSG = 16, SC_RECVMSG = 17, SC_RECVMMSG = 19, SC_SENDMMSG = 20,
};

enum { AF_UNIX = 1, SOCK_DGRAM = 2, MSG_PEEK = 2, MSG_TRUNC = 0x20, MSG_DONTWAIT = 0x40 };
enum { CREATE_RDWR = 01102, IOCB_CMD_PWRITE = 1 };

struct file {
	long fd;
	char name[400];		/* the type, a space and the name */
};

struct iovec {
	void *base;
	long length;
};

struct mmsghdr {
	long name[2];
	struct iovec *iov;
	long iov_count;
	long control[2];
	long flags;
	long length;
};

static char buffer[16384];
static struct iovec pieces[] = { { buffer, 3 }, { buffer, 1000 } };
static const char *case_name;

static long enter(enum i386_call nr, const long args[6])
{
	long result = nr;

	asm volatile("push %%ebp; mov 20(%%ebx), %%ebp; mov (%%ebx), %%ebx; int $0x80; pop %%ebp"
		     : "+a"(result), "+b"(args)
		     : "c"(args[1]), "d"(args[2]), "S"(args[3]), "D"(args[4])
		     : "memory");
	return result;
}

#define P(pointer) ((long)(pointer))
#define CALL(nr, ...) enter(nr, (const long[6]) { __VA_ARGS__ })
#define SOCKET(op, ...) CALL(SOCKETCALL, op, P(((const long[6]) { __VA_ARGS__ })))

static void must(int holds)
{
	if (!holds)
		CALL(EXIT, 1);
}

static char *put(char *at, const char *text)
{
	while (*text)
		*at++ = *text++;
	*at = '\0';
	return at;
}

static char *put_number(char *at, unsigned long number)
{
	char digits[12], *first = digits + sizeof(digits) - 1;

	*first = '\0';
	do {
		*--first = (char)('0' + number % 10);
		number /= 10;
	} while (number);
	return put(at, first);
}

static void note(const struct file *file, const char *op, long bytes)
{
	char line[512], *at = put(put(line, case_name), " ");

	at = put_number(put(put_number(at, CALL(GETPID, 0)), op), bytes);
	at = put(put(put(at, " "), file->name), "\n");
	must(CALL(WRITE, 1, P(line), at - line) == at - line);
}

/* "from" or "to" may be missing. */
static void moved(const struct file *from, const struct file *to, long bytes, int as_expected)
{
	must(as_expected);
	if (from)
		note(from, " r ", bytes);
	if (to)
		note(to, " w ", bytes);
}

#define COPIES(from, to, bytes, call) moved(from, to, bytes, (call) == (bytes))
#define READS(file, bytes, call) COPIES(file, 0, bytes, call)
#define WRITES(file, bytes, call) COPIES(0, file, bytes, call)

static void open_disk(struct file *file, const char *leaf)
{
	char *path = put(file->name, "disk ");
	long length = CALL(GETCWD, P(path), 300);

	must(length > 0);
	put(put(path + length - 1, "/"), leaf);
	file->fd = CALL(OPEN, P(leaf), CREATE_RDWR, 0600);
	must(file->fd >= 0);
	note(file, " o ", 0);
}

static void opened_pair(struct file ends[2], const long fds[2], const char *prefix)
{
	static unsigned long stat64[24];

	for (int i = 0; i < 2; i++) {
		ends[i].fd = fds[i];
		must(CALL(FSTAT64, fds[i], P(stat64)) == 0);
		put(put_number(put(ends[i].name, prefix), stat64[22]), "]");
		note(&ends[i], " o ", 0);
	}
}

static void files(void)
{
	static struct file f;

	case_name = "i386_files";
	open_disk(&f, "i386");
	WRITES(&f, 4099, CALL(WRITE, f.fd, P(buffer), 4099));
	WRITES(&f, 1003, CALL(WRITEV, f.fd, P(pieces), 2));
	WRITES(&f, 17, CALL(PWRITE64, f.fd, P(buffer), 17, 7000));
	WRITES(&f, 3, CALL(PWRITEV, f.fd, P(pieces), 1));
	WRITES(&f, 1000, CALL(PWRITEV2, f.fd, P(pieces + 1), 1));
	READS(&f, 1003, CALL(READV, f.fd, P(pieces), 2));
	READS(&f, 912, CALL(READ, f.fd, P(buffer), 5000));
	READS(&f, 333, CALL(PREAD64, f.fd, P(buffer), 333));
	READS(&f, 17, CALL(PREADV, f.fd, P(pieces), 2, 7000));
	READS(&f, 3, CALL(PREADV2, f.fd, P(pieces), 1));
	must(CALL(FSYNC, f.fd) == 0 && CALL(CLOSE, f.fd) == 0);
	note(&f, " s ", 0);
	note(&f, " c ", 0);
}

static void copies(void)
{
	static struct file from, to, a[2], b[2];
	static long fds[2];

	case_name = "i386_copies";
	open_disk(&from, "i386.from");
	open_disk(&to, "i386.to");
	must(CALL(PIPE, P(fds)) == 0);
	opened_pair(a, fds, "pipe pipe:[");
	must(CALL(PIPE, P(fds)) == 0);
	opened_pair(b, fds, "pipe pipe:[");
	WRITES(&from, 9000, CALL(PWRITE64, from.fd, P(buffer), 9000));
	COPIES(&from, &to, 11, CALL(SENDFILE, to.fd, from.fd, 0, 11));
	COPIES(&from, &to, 130, CALL(SENDFILE64, to.fd, from.fd, 0, 130));
	COPIES(&from, &to, 1700, CALL(COPY_FILE_RANGE, from.fd, 0, to.fd, 0, 1700));
	COPIES(&from, &a[1], 190, CALL(SPLICE, from.fd, 0, a[1].fd, 0, 190));
	COPIES(&a[0], &b[1], 23, CALL(TEE, a[0].fd, b[1].fd, 23));
	WRITES(&b[1], 1003, CALL(VMSPLICE, b[1].fd, P(pieces), 2));
	READS(&b[0], 3, CALL(VMSPLICE, b[0].fd, P(pieces), 1));
}

static struct mmsghdr messages[] = {
	{ .iov = pieces, .iov_count = 2 },
	{ .iov = pieces, .iov_count = 1 },
};

static void sockets(void)
{
	static struct file s[2];
	static long fds[2];

	case_name = "i386_sockets";
	must(CALL(SOCKETPAIR, AF_UNIX, SOCK_DGRAM, 0, P(fds)) == 0);
	opened_pair(s, fds, "unix unix:[");
	WRITES(s, 29, CALL(SENDTO, fds[0], P(buffer), 29));
	READS(s + 1, 29, CALL(RECVFROM, fds[1], P(buffer), 500));
	WRITES(s, 1003, CALL(SENDMSG, fds[0], P(messages)));
	moved(s + 1, 0, 3, CALL(RECVMSG, fds[1], P(messages + 1), MSG_TRUNC) == 1003);
	moved(0, s, 1006, CALL(SENDMMSG, fds[0], P(messages), 2) == 2);
	moved(s + 1, 0, 1006, CALL(RECVMMSG, fds[1], P(messages), 2) == 2);
	moved(0, s, 1006, CALL(SENDMMSG, fds[0], P(messages), 2) == 2);
	moved(s + 1, 0, 1006, CALL(RECVMMSG_TIME64, fds[1], P(messages), 2) == 2);
}

static void socketcall(void)
{
	static struct file s[2];
	static long fds[2];

	case_name = "i386_socketcall";
	must(SOCKET(SC_SOCKETPAIR, AF_UNIX, SOCK_DGRAM, 0, P(fds)) == 0);
	opened_pair(s, fds, "unix unix:[");
	WRITES(s, 31, SOCKET(SC_SEND, fds[0], P(buffer), 31));
	moved(s + 1, 0, 0, SOCKET(SC_RECV, fds[1], P(buffer), 500, MSG_PEEK) == 31);
	READS(s + 1, 31, SOCKET(SC_RECV, fds[1], P(buffer), 500));
	WRITES(s, 370, SOCKET(SC_SENDTO, fds[0], P(buffer), 370));
	READS(s + 1, 370, SOCKET(SC_RECVFROM, fds[1], P(buffer), 500));
	WRITES(s, 1003, SOCKET(SC_SENDMSG, fds[0], P(messages)));
	READS(s + 1, 1003, SOCKET(SC_RECVMSG, fds[1], P(messages)));
	moved(0, s, 1006, SOCKET(SC_SENDMMSG, fds[0], P(messages), 2) == 2);
	moved(s + 1, 0, 1006, SOCKET(SC_RECVMMSG, fds[1], P(messages), 2) == 2);
	note(s + 1, " e ", -SOCKET(SC_RECV, fds[1], P(buffer), 500, MSG_DONTWAIT));
}

static void asynchronous(void)
{
	/* As 32-bit words: struct iocb, and struct io_event, whose result is word 4. */
	static long iocbs[2][16], events[2][8], context;
	static long *batch[] = { iocbs[0], iocbs[1] };
	static struct file f;

	case_name = "i386_aio";
	open_disk(&f, "i386.aio");
	for (int i = 0; i < 2; i++) {
		iocbs[i][4] = IOCB_CMD_PWRITE;
		iocbs[i][5] = f.fd;
		iocbs[i][6] = P(buffer);
		iocbs[i][8] = 410 + i;
	}
	must(CALL(IO_SETUP, 4, P(&context)) == 0 && CALL(IO_SUBMIT, context, 2, P(batch)) == 2);
	must(CALL(IO_GETEVENTS, context, 2, 2, P(events)) == 2);
	WRITES(&f, 410, events[0][4]);
	WRITES(&f, 411, events[1][4]);
}

void start(void) asm("_start");

void start(void)
{
	files();
	copies();
	sockets();
	socketcall();
	asynchronous();
	CALL(EXIT, 0);
}
