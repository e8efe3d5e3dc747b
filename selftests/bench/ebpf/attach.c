// SPDX-License-Identifier: GPL-2.0
/* attach OBJECT: attaches its eBPF programs, until it is killed. */
#include <bpf/libbpf.h>
#include <err.h>
#include <poll.h>

int main(int argc, char **argv)
{
	struct bpf_object *object = argc == 2 ? bpf_object__open(argv[1]) : NULL;
	struct bpf_program *program;

	if (!object || bpf_object__load(object))
		errx(1, "usage, as root: attach OBJECT");
	bpf_object__for_each_program(program, object)
		if (!bpf_program__attach(program))
			err(1, "%s", bpf_program__name(program));
	return poll(NULL, 0, -1);
}
