/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The unwind rules of two arm64 functions, 16 bytes each, and 16 more bytes without rules.
 * Any assembler takes it, since it has no instructions. The test changes the file's machine.
 */
	.cfi_sections .debug_frame
	.text
	.globl leaf
leaf:
	.cfi_startproc simple
	.cfi_return_column 30
	.cfi_def_cfa 31, 0
	.skip 16
	.cfi_endproc

	.cfi_startproc simple
	.cfi_return_column 30
	.cfi_def_cfa 31, 32
	.cfi_offset 29, -32
	.cfi_offset 30, -24
	.skip 16
	.cfi_endproc

	.skip 16
