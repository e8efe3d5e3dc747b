// SPDX-License-Identifier: GPL-2.0
/* trace_files FOLDER: calls on files and memory, and their lines under --strings 8. */
#include <fcntl.h>
#include <linux/openat2.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/uio.h>

#include "trace_expect.h"

static const char *folder;
static char file[4200];		/* as descriptor 3 is shown */

static void opening(void)
{
	struct open_how how = { .flags = O_DIRECTORY, .resolve = RESOLVE_BENEATH };

	CALL(openat, AT_FDCWD, "missing", O_RDONLY | O_CLOEXEC, 0);
	expect("openat(dfd: CWD, filename: \"missing\", flags: RDONLY|CLOEXEC)");
	CALL(openat, AT_FDCWD, "a", O_RDWR | O_CREAT | O_SYNC | O_NOFOLLOW, 0640);
	expect("openat(dfd: CWD, filename: \"a\", flags: RDWR|CREAT|NOFOLLOW|SYNC, mode: 0640) = %s", file);
	CALL(openat2, AT_FDCWD, ".", &how, sizeof(how));
	expect("openat2(dfd: CWD, filename: \".\", how: {flags: RDONLY|DIRECTORY, mode: 0, resolve: BENEATH}, size: 24) = 4<%s>",
	       folder);
	CALL(openat, 4, "no\n\"\\\033\xff\xc3\xa9", O_WRONLY | O_DIRECT | 0x40000000, 0);
	expect("openat(dfd: 4<%s>, filename: \"no\\n\\\"\\\\\\x1b\\xff\xc3\xa9\", flags: WRONLY|DIRECT|0x40000000)",
	       folder);
	CALL(dup3, 3, 9, O_CLOEXEC);
	expect("dup3(oldfd: %s, newfd: 9, flags: CLOEXEC) = 9%s", file, file + 1);
	CALL(close, 9);
	expect("close(fd: 9%s)", file + 1);
	CALL(close, 9);
	expect("close(fd: 9)");
}

static void data(void)
{
	struct iovec parts[] = { { "ab", 2 }, { "c\0d", 3 } };
	off_t offset = 2;
	char buf[64];

	CALL(write, 3, "0123456789", 10);
	expect("write(fd: %s, buf: \"01234567\"..., count: 10)", file);
	CALL(writev, 3, parts, 2);
	expect("writev(fd: %s, vec: [{base: \"ab\", len: 2}, {base: \"c\\x00d\", len: 3}], vlen: 2)", file);
	CALL(pread64, 3, buf, sizeof(buf), 8L);
	expect("pread64(fd: %s, buf: \"89abc\\x00d\", count: 64, pos: 8)", file);
	CALL(read, 3, buf, sizeof(buf));
	expect("read(fd: %s, buf: \"\", count: 64)", file);
	CALL(read, 4, buf, sizeof(buf));
	expect("read(fd: 4<%s>, buf: %p, count: 64)", folder, buf);
	CALL(lseek, 3, -5L, SEEK_END);
	expect("lseek(fd: %s, offset: -5, whence: END)", file);
	CALL(copy_file_range, 3, &offset, 3, NULL, 3L, 0);
	expect("copy_file_range(fd_in: %s, off_in: [2] => [5], fd_out: %s, off_out: NULL, len: 3, flags: 0)",
	       file, file);
	CALL(ftruncate, 3, 5000000000L);
	expect("ftruncate(fd: %s, length: 5000000000)", file);
}

static void metadata(void)
{
	struct timespec times[] = { { 5, 7 }, { 0, UTIME_OMIT } };
	struct statx extended;
	struct stat status;
	char buf[4096];

	CALL(newfstatat, 4, "a", &status, AT_SYMLINK_NOFOLLOW);
	expect("newfstatat(dfd: 4<%s>, filename: \"a\", statbuf: {mode: REG|0640, size: 5000000000}, flag: SYMLINK_NOFOLLOW)",
	       folder);
	CALL(statx, AT_FDCWD, "a", 0, STATX_BASIC_STATS | STATX_BTIME, &extended);
	expect("statx(dfd: CWD, filename: \"a\", flags: 0, mask: BASIC_STATS|BTIME, buffer: {mode: REG|0640, size: 5000000000, mask: BASIC_STATS|BTIME*, attributes: 0})");
	CALL(faccessat, AT_FDCWD, "a", R_OK | W_OK);
	expect("faccessat(dfd: CWD, filename: \"a\", mode: W_OK|R_OK)");
	CALL(symlinkat, "somewhere/else", AT_FDCWD, "link");
	expect("symlinkat(oldname: \"somewhere/else\", newdfd: CWD, newname: \"link\")");
	CALL(readlinkat, AT_FDCWD, "link", buf, 99);
	expect("readlinkat(dfd: CWD, pathname: \"link\", buf: \"somewhere/else\", bufsiz: 99)");
	CALL(renameat2, AT_FDCWD, "link", 4, "a", RENAME_NOREPLACE);
	expect("renameat2(olddfd: CWD, oldname: \"link\", newdfd: 4<%s>, newname: \"a\", flags: NOREPLACE)",
	       folder);
	CALL(mknodat, AT_FDCWD, "node", S_IFCHR | 0600, 0x103);
	expect("mknodat(dfd: CWD, filename: \"node\", mode: CHR|0600, dev: 1:3)");
	CALL(unlinkat, AT_FDCWD, "node", AT_REMOVEDIR);
	expect("unlinkat(dfd: CWD, pathname: \"node\", flag: REMOVEDIR)");
	CALL(utimensat, AT_FDCWD, "a", times, 0);
	expect("utimensat(dfd: CWD, filename: \"a\", utimes: {atime: 5.000000007s, mtime: OMIT}, flags: 0)");
	CALL(fchown, 3, -1, 77);
	expect("fchown(fd: %s, user: -1, group: 77)", file);
	CALL(getcwd, buf, sizeof(buf));
	expect("getcwd(buf: \"%s\", size: 4096)", folder);
}

static void control(void)
{
	struct flock lock = { .l_type = F_WRLCK, .l_start = 3, .l_len = 1L << 40 };
	int on = 1;

	CALL(fcntl, 3, F_SETLK, &lock);
	expect("fcntl(fd: %s, cmd: SETLK, arg: {type: WRLCK, whence: SET, start: 3, len: 1099511627776})", file);
	CALL(fcntl, 3, F_SETFD, FD_CLOEXEC);
	expect("fcntl(fd: %s, cmd: SETFD, arg: CLOEXEC)", file);
	CALL(fcntl, 3, F_GETFD, 1234);
	expect("fcntl(fd: %s, cmd: GETFD) = 1 (CLOEXEC)", file);
	CALL(fcntl, 3, F_GETFL);
	expect("fcntl(fd: %s, cmd: GETFL) = %ld (RDWR|LARGEFILE|NOFOLLOW|SYNC)", file, result);
	CALL(fcntl, 3, F_DUPFD, 20);
	expect("fcntl(fd: %s, cmd: DUPFD, arg: 20) = 20%s", file, file + 1);
	CALL(fcntl, 3, 999, 0x10L);
	expect("fcntl(fd: %s, cmd: 999, arg: 0x10)", file);
	CALL(ioctl, 3, FIONBIO, &on);
	expect("ioctl(fd: %s, cmd: FIONBIO, arg: [1])", file);
	CALL(ioctl, 3, TCGETS, &lock);
	expect("ioctl(fd: %s, cmd: TCGETS, arg: %p)", file, &lock);
	CALL(ioctl, 3, 0x7fab, 0L);
	expect("ioctl(fd: %s, cmd: 0x7fab, arg: 0)", file);
}

static void memory(void)
{
	long map = CALL(mmap, NULL, 8192L, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0L);

	expect("mmap(addr: NULL, len: 8192, prot: READ|WRITE, flags: PRIVATE|ANONYMOUS, fd: -1, off: 0) = %#lx", map);
	CALL(mprotect, map, 8192L, PROT_NONE);
	expect("mprotect(start: %#lx, len: 8192, prot: NONE)", map);
	CALL(madvise, map, 8192L, MADV_DONTNEED);
	expect("madvise(start: %#lx, len_in: 8192, behavior: DONTNEED)", map);
	CALL(chdir, map);
	expect("chdir(filename: %#lx)", map);
	CALL(chdir, NULL);
	expect("chdir(filename: NULL)");
	CALL(write, 3, -4096L, 1L);
	expect("write(fd: %s, buf: 0xfffffffffffff000, count: 1)", file);
}

/* Neither page is in the page table before the call that reads it. */
static void untouched_pages(void)
{
	const struct timespec pause = { 0, 1234 };
	long map;

	if (pwrite(3, "never/touched", 14, 0) < 0 || pwrite(3, &pause, sizeof(pause), 1 << 20) < 0)
		exit(1);
	map = CALL(mmap, NULL, 4096L, PROT_READ, MAP_SHARED, 3, 0L);
	expect("mmap(addr: NULL, len: 4096, prot: READ, flags: SHARED, fd: %s, off: 0) = %#lx", file, map);
	CALL(chdir, map);
	expect("chdir(filename: \"never/touched\")");
	map = CALL(mmap, NULL, 4096L, PROT_READ, MAP_SHARED, 3, 1L << 20);
	CALL(nanosleep, map, NULL);
	expect("nanosleep(rqtp: 0.000001234s, rmtp: NULL)");
}

int main(int argc, char **argv)
{
	folder = argv[1];
	if (argc != 2 || chdir(folder) || close_range(3, ~0U, 0))
		return 1;
	umask(0);
	snprintf(file, sizeof(file), "3<%s/a>", folder);
	opening();
	data();
	metadata();
	control();
	memory();
	untouched_pages();
	keep_result(syscall(999, 1L, 2L, 3L, 4L, 5L, -1L));
	expect("syscall_999(arg0: 0x1, arg1: 0x2, arg2: 0x3, arg3: 0x4, arg4: 0x5, arg5: 0xffffffffffffffff)");
	return 0;
}
