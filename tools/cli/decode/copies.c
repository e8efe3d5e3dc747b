// SPDX-License-Identifier: GPL-2.0
#include "copies.h"

#include <sys/param.h>

struct cursor {
	const struct systrace_data *all;
	size_t at;
	struct st_data_piece piece;
	const uint8_t *bytes;
};

static bool next_piece(struct cursor *cursor)
{
	const size_t left = cursor->all ? cursor->all->length - MIN(cursor->at, cursor->all->length) : 0;

	if (left < sizeof(cursor->piece))
		return false;
	memcpy(&cursor->piece, cursor->all->bytes + cursor->at, sizeof(cursor->piece));
	cursor->bytes = cursor->all->bytes + cursor->at + sizeof(cursor->piece);
	cursor->at += sizeof(cursor->piece) + roundup((size_t)cursor->piece.length, 8);
	return cursor->piece.length <= left - sizeof(cursor->piece);
}

const struct systrace_data *copies_plain(const struct arg *arg)
{
	const unsigned int kinds = 1U << ST_CAPTURE_STRING | 1U << ST_CAPTURE_FIXED | 1U << ST_CAPTURE_ARRAY |
				   1U << ST_CAPTURE_RETURNED | 1U << ST_CAPTURE_SIZED;

	for (const struct systrace_data *data = arg->call->data; data < arg->call->data + arg->call->data_count; data++)
		if (data->arg == arg->index && kinds >> data->kind & 1)
			return data;
	return NULL;
}

/* A recording from before there were leads has a message's address, and the start of its data as one string. */
static const struct systrace_data *in_old_message(const struct arg *arg, uint64_t address)
{
	const struct systrace_data *header = copies_plain(arg);

	if (header && address == data_uint(header, 0, arg->word))
		return arg_copy(arg, ST_CAPTURE_MSG_NAME);
	return header && address == data_uint(header, 2 * arg->word, arg->word) ? arg_copy(arg, ST_CAPTURE_MSG_DATA) : NULL;
}

bool copies_find(const struct arg *arg, uint64_t address, bool chain, struct systrace_data *found)
{
	struct cursor cursor = { arg_copy(arg, ST_CAPTURE_PIECES) };
	const struct systrace_data *old = cursor.all || chain ? NULL : in_old_message(arg, address);

	*found = old && old->length ? *old : (struct systrace_data){};
	while (next_piece(&cursor))
		if (cursor.piece.address == address && !(cursor.piece.flags & ST_PIECE_CHAIN) == !chain &&
		    (!found->bytes || cursor.piece.length > found->length))
			*found = (struct systrace_data){ .bytes = cursor.bytes, .length = cursor.piece.length,
							 .cut = cursor.piece.flags & ST_PIECE_CUT };
	return found->bytes;
}

bool copies_have_output(const struct arg *arg)
{
	struct cursor cursor = { arg_copy(arg, ST_CAPTURE_PIECES) };

	for (const struct systrace_data *data = arg->call->data; data < arg->call->data + arg->call->data_count; data++)
		if (data->arg == arg->index && data->flags & ST_CAPTURE_OUTPUT)
			return true;
	while (next_piece(&cursor))
		if (cursor.piece.flags & ST_PIECE_OUTPUT)
			return true;
	return false;
}

void decode_shorten_pieces(struct systrace_data *data, uint32_t strings, struct text *room)
{
	struct cursor cursor = { data };

	while (next_piece(&cursor)) {
		struct st_data_piece piece = cursor.piece;

		if (piece.flags & ST_PIECE_BUFFER && !strings)
			continue;
		if (piece.flags & ST_PIECE_BUFFER && piece.length > strings)
			piece = (struct st_data_piece){ piece.address, strings, piece.flags | ST_PIECE_CUT };
		text_bytes(room, &piece, sizeof(piece));
		text_bytes(room, cursor.bytes, piece.length);
		text_spaces(room, -piece.length % 8);
	}
	data->bytes = (const uint8_t *)room->bytes;
	data->length = room->length;
}
