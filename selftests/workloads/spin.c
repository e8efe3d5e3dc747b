// SPDX-License-Identifier: GPL-2.0
/*
 * Keeps its CPU for ever. The instruction for spin loops lets QEMU go on to its next emulated CPU,
 * which would otherwise wait a tenth of a second for each turn.
 */
int main(void)
{
	for (;;)
#ifdef __aarch64__
		__asm__ volatile("yield");
#else
		__asm__ volatile("pause");
#endif
}
