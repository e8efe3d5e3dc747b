// SPDX-License-Identifier: GPL-2.0
/* usage: check RECORDING...  Prints what is wrong with them, and exits with 1 if anything is. */
#include <string.h>

#include "invariants.h"

int main(int argc, char **argv)
{
	bool failed = false;

	for (int i = 1; i < argc; i++) {
		struct run run;
		int err = run_read(&run, argv[i]);

		/* A recorder can be killed, or find its disk full, before its first bytes. */
		if (err && (err != -ENODATA || run.live)) {
			printf("%s: cannot be read: %s\n", argv[i], strerror(-err));
			failed = true;
		} else if (!err && run_check(&run, stdout)) {
			failed = true;
		}
		run_free(&run);
	}
	return failed;
}
