// SPDX-License-Identifier: GPL-2.0
/* trace_calls32: i386 calls, and their lines. It makes the file "a32" where it runs. */

enum {
	EXIT = 1, WRITE = 4, OPEN = 5, EXECVE = 11, LSEEK = 19, SOCKETCALL = 102, WRITEV = 146,
	NANOSLEEP = 162, PWRITE64 = 181, FTRUNCATE64 = 194, FSTAT64 = 197, FCNTL64 = 221,
	SIGALTSTACK = 186, SENDMSG = 370, CLOCK_NANOSLEEP_TIME64 = 407,
};

static const char lines[] =
	"open(filename: \"a32\", flags: RDWR|CREAT|LARGEFILE, mode: 0600) = *</*/a32>\n"
	"ftruncate64(fd: *</*/a32>, length: 4294967301) = 0\n"
	"fstat64(fd: *</*/a32>, statbuf: {mode: REG|0600, size: 4294967301}) = 0\n"
	"pwrite64(fd: *</*/a32>, buf: \"xyz\", count: 3, pos: 8589934593) = 3\n"
	"writev(fd: *</*/a32>, vec: [{base: \"ab\", len: 2}, {base: \"cd\", len: 2}], vlen: 2) = 4\n"
	"lseek(fd: *</*/a32>, offset: -3, whence: CUR) = 1\n"
	"fcntl64(fd: *</*/a32>, cmd: SETLK64, arg: {type: WRLCK, whence: SET, start: 4294967296, len: 9}) = 0\n"
	"nanosleep(rqtp: 0.000000042s, rmtp: NULL) = 0\n"
	"clock_nanosleep_time64(which_clock: MONOTONIC, flags: 0, rqtp: 0.000000043s, rmtp: NULL) = 0\n"
	"socketcall(call: LISTEN, args: [0x63, 0x5]) = -1 EBADF Bad file descriptor\n"
	"sigaltstack(uss: {sp: 0x1000, flags: DISABLE, size: 9}, uoss: NULL) = 0\n"
	"sendmsg(fd: 99, msg: {name: NULL, iov: [{base: \"ab\", len: 2}], iovlen: 1, controllen: 16, "
		"control: [{len: 16, level: SOCKET, type: RIGHTS, data: [7]}]}, flags: 0) = -1 EBADF Bad file descriptor\n"
	"execve(filename: \"nothing\", argv: [\"a\", \"b\"], envp: NULL) = -1 ENOENT No such file or directory\n"
	"exit(error_code: 0) = ?\n";

static long call(long nr, long a, long b, long c, long d, long e)
{
	asm volatile("int $0x80" : "+a"(nr) : "b"(a), "c"(b), "d"(c), "S"(d), "D"(e) : "memory");
	return nr;
}

/* NOLINTNEXTLINE(bugprone-reserved-identifier): the entry point */
void _start(void)
{
	long parts[] = { (long)"ab", 2, (long)"cd", 2 }, argv[] = { (long)"a", (long)"b", 0 };
	long lock[] = { 1, 0, 1, 9, 0, 0 }, listen[] = { 99, 5, 0, 0, 0, 0 };
	long brief[] = { 0, 42 }, brief64[] = { 0, 0, 43, 0 }, status[24];
	long stack[] = { 0x1000, 2, 9 }, control[] = { 16, 1, 1, 7 }, message[] = { 0, 0, (long)parts, 1, (long)control, 16, 0 };
	long fd = call(OPEN, (long)"a32", 0100102, 0600, 0, 0);

	call(FTRUNCATE64, fd, 5, 1, 0, 0);
	call(FSTAT64, fd, (long)status, 0, 0, 0);
	call(PWRITE64, fd, (long)"xyz", 3, 1, 2);
	call(WRITEV, fd, (long)parts, 2, 0, 0);
	call(LSEEK, fd, -3, 1, 0, 0);
	call(FCNTL64, fd, 13, (long)lock, 0, 0);
	call(NANOSLEEP, (long)brief, 0, 0, 0, 0);
	call(CLOCK_NANOSLEEP_TIME64, 1, 0, (long)brief64, 0, 0);
	call(SOCKETCALL, 4, (long)listen, 0, 0, 0);
	call(SIGALTSTACK, (long)stack, 0, 0, 0, 0);
	call(SENDMSG, 99, (long)message, 0, 0, 0);
	call(EXECVE, (long)"nothing", (long)argv, 0, 0, 0);
	call(WRITE, 1, (long)lines, sizeof(lines) - 1, 0, 0);
	call(EXIT, 0, 0, 0, 0, 0);
}
