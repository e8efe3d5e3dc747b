/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What the formatter of an argument is given. Each kind in calls.tbl, and each format in
 * structs.tbl, has a formatter, decode_NAME(); one that prints nothing hides its argument.
 *
 * The memory comes from any of three ABIs, and perhaps from a damaged recording, so it
 * is read by offset and never through a struct of this machine's.
 */
#ifndef CLI_DECODE_ARG_H
#define CLI_DECODE_ARG_H

#include "calls/shapes.h"
#include "decode.h"

struct arg {
	struct text *out;
	const struct systrace_call *call;
	const struct st_call_type *call_type;
	const struct st_arg_type *type;
	enum st_call_abi abi;
	unsigned int index;	/* or ST_ARG_RET */
	size_t word;		/* bytes in a long */
	uint64_t value;
	unsigned int *cut;	/* gets a bit for each argument that is cut short; or NULL */
};

#define DECLARE_FORMATTER(id, name) void decode_##name(const struct arg *arg);
ST_KIND_LIST(DECLARE_FORMATTER)
ST_FORMAT_LIST(DECLARE_FORMATTER)
/* For a struct with show=NAME. */
#define DECLARE_SHOW(id, name) void show_##name(const struct arg *arg, const struct systrace_data *bytes);
ST_SHOW_LIST(DECLARE_SHOW)

/* Whether an argument with a shape is a struct or an array, and was copied; and then it as JSON. */
bool shaped_has_members(const struct arg *arg);
void shaped_json(const struct arg *arg, struct json *json);

/* Another argument of the same call. */
static inline uint64_t arg_at(const struct arg *arg, unsigned int index)
{
	return arg->word == 4 ? (uint32_t)arg->call->args[index] : arg->call->args[index];
}

static inline uint64_t arg_sibling(const struct arg *arg)
{
	return arg_at(arg, arg->type->sibling);
}

/* Room for a call without the memory that it did not write. */
struct written {
	struct systrace_call call;
	struct systrace_data data[ST_CAPTURES];
};

/* Points arg->call at such a call, in @written, unless there is nothing to leave out. */
void arg_keep_written(struct arg *arg, struct written *written);
/* Whether a receive threw its bytes away. */
bool arg_discards(const struct arg *arg);

/* The copy of this kind that was made for the argument, the earlier of two; or NULL. */
const struct systrace_data *arg_copy(const struct arg *arg, enum st_capture_kind kind);
/* Its first copy but for pieces, if that has @least bytes. Otherwise prints the address and returns NULL. */
const struct systrace_data *arg_memory(const struct arg *arg, size_t least);
/* The length of a copied string or buffer, less the NUL that getcwd counts. */
size_t string_length(const struct arg *arg, const struct systrace_data *data);
/* The file behind a descriptor argument or result, or NULL. */
const char *arg_file(const struct arg *arg);
bool arg_file_deleted(const struct arg *arg);

/* The little-endian number of @size bytes at @offset; 0 if the copy is too short. */
static inline uint64_t data_uint(const struct systrace_data *data, size_t offset, size_t size)
{
	uint64_t value = 0;

	if (offset + size <= data->length)
		memcpy(&value, data->bytes + offset, size);
	return value;
}

static inline int64_t data_int(const struct systrace_data *data, size_t offset, size_t size)
{
	unsigned int unused = (64 - 8 * size) % 64;

	return (int64_t)(data_uint(data, offset, size) << unused) >> unused;
}

/* "RDWR|CREAT|0x800000". Whatever has no name is a number. */
void put_constant(struct text *out, enum st_set set, uint64_t value);
void put_address(struct text *out, uint64_t address);
/* "-1 EBADF Bad file descriptor" */
void put_error(struct text *out, unsigned int err);
/* "3</etc/x>"; @name may be NULL. */
void put_descriptor(struct text *out, int fd, const char *name);
/* In quotes, with "..." after it if there was more. */
void put_string(struct text *out, const struct systrace_data *data);
/* "[0 3]": the bits that are set, counting from @first, as numbers or through @put. */
void put_bits(struct text *out, const uint8_t *bits, size_t count, int first,
	      void (*put)(struct text *out, int number));

/* A member of a struct: @label holds the punctuation before it, as in ", size: ". */
static inline void put_int(struct text *out, const char *label, int64_t value)
{
	text_add(out, label);
	text_int(out, value);
}

static inline void put_hex(struct text *out, const char *label, uint64_t value)
{
	text_add(out, label);
	text_hex(out, value);
}

static inline void put_named(struct text *out, const char *label, enum st_set set, uint64_t value)
{
	text_add(out, label);
	put_constant(out, set, value);
}

#endif /* CLI_DECODE_ARG_H */
