// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <fcntl.h>
#include <sched.h>
#include <sys/mount.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/uio.h>

#include "setups.h"
#include "slow_fs.h"

static void reply(int fuse, const struct fuse_in_header *in, int error, void *body, size_t size)
{
	struct fuse_out_header out = { sizeof(out) + size, -error, in->unique };

	t_must(writev(fuse, (struct iovec[]){ { &out, sizeof(out) }, { body, size } }, 2));
}

#define REPLY(type, ...) reply(fuse, in, 0, &(struct type){ __VA_ARGS__ }, sizeof(struct type))

static void answer(int fuse, const struct fuse_in_header *in)
{
	const struct fuse_attr file = { .ino = 2, .mode = S_IFREG | 0644, .nlink = 1 };
	const struct fuse_attr root = { .ino = FUSE_ROOT_ID, .mode = S_IFDIR | 0755, .nlink = 2 };

	switch (in->opcode) {
	case FUSE_INIT:
		REPLY(fuse_init_out, .major = FUSE_KERNEL_VERSION, .minor = 31, .max_write = 4096);
		break;
	case FUSE_LOOKUP:
		REPLY(fuse_entry_out, .nodeid = file.ino, .attr = file);
		break;
	case FUSE_GETATTR:
		REPLY(fuse_attr_out, .attr = in->nodeid == FUSE_ROOT_ID ? root : file);
		break;
	case FUSE_OPEN:
		REPLY(fuse_open_out, .open_flags = FOPEN_DIRECT_IO);
		break;
	case FUSE_FLUSH:
	case FUSE_RELEASE:
		reply(fuse, in, 0, NULL, 0);
		break;
	case FUSE_FORGET:
	case FUSE_BATCH_FORGET:
	case FUSE_INTERRUPT:
		break;
	default:
		reply(fuse, in, ENOSYS, NULL, 0);
	}
}

static _Noreturn void serve(int fuse, uint32_t held, int asked, int release)
{
	static union {
		struct fuse_in_header header;
		char bytes[4 * FUSE_MIN_READ_BUFFER];
	} request;

	while (read(fuse, &request, sizeof(request)) > 0) {
		/* Without syscall probes a close is named only if its open slept, which a quick answer forestalls. */
		if (held == FUSE_FLUSH && request.header.opcode == FUSE_OPEN)
			t_wait_syscall((pid_t)request.header.pid, SYS_openat);
		if (request.header.opcode == held) {
			t_send(asked);
			t_receive(release);
			held = 0;
		}
		answer(fuse, &request.header);
	}
	_exit(0);
}

struct t_slow_fs t_slow_fs_mount(enum fuse_opcode held)
{
	char *folder = t_scratch();
	int asked[2], release[2], fuse;

	if (access("/dev/fuse", F_OK))
		t_run("modprobe", "fuse");
	fuse = (int)t_must(open("/dev/fuse", O_RDWR));
	t_must(unshare(CLONE_NEWNS));
	t_must(mount(NULL, "/", NULL, MS_REC | MS_PRIVATE, NULL));
	t_must(mount("slow", folder, "fuse", 0, t_format("fd=%d,rootmode=40000,user_id=0,group_id=0", fuse)));
	t_must(pipe(asked));
	t_must(pipe(release));
	if (!t_fork())
		serve(fuse, held, asked[1], release[0]);
	close(fuse);
	return (struct t_slow_fs){ folder, asked[0], release[1] };
}

void t_slow_fs_await(const struct t_slow_fs *fs)
{
	t_receive(fs->asked);
}

void t_slow_fs_answer(const struct t_slow_fs *fs)
{
	t_send(fs->release);
}
