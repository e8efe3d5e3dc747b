// SPDX-License-Identifier: GPL-2.0
/* Sockets: their addresses, messages and options. */
#include <arpa/inet.h>
#include <netinet/tcp.h>
#include <netinet/udp.h>

#include "arg.h"
#include "util/containers.h"

#define FAMILY_SIZE 2

void decode_protocol(const struct arg *arg)
{
	int family = (int)arg_sibling(arg);
	uint32_t protocol = arg->value;

	if ((family == AF_INET || family == AF_INET6) && protocol)
		put_constant(arg->out, ST_SET_IP_PROTOCOL, protocol);
	else if (family == AF_NETLINK)
		put_constant(arg->out, ST_SET_NETLINK, protocol);
	else
		decode_int(arg);
}

static void put_internet(struct text *out, const struct systrace_data *address, int family)
{
	char words[INET6_ADDRSTRLEN];
	uint32_t scope = data_uint(address, offsetof(struct sockaddr_in6, sin6_scope_id), 4);
	size_t at = family == AF_INET ? offsetof(struct sockaddr_in, sin_addr) :
					offsetof(struct sockaddr_in6, sin6_addr);

	text_add(out, ", addr: ");
	text_add(out, inet_ntop(family, address->bytes + at, words, sizeof(words)) ?: "?");
	if (family == AF_INET6 && scope)
		put_int(out, "%", scope);
	put_int(out, ", port: ", ntohs(data_uint(address, FAMILY_SIZE, 2)));
}

static void put_unix(struct text *out, const struct systrace_data *address)
{
	const char *path = (const char *)address->bytes + FAMILY_SIZE;

	if (*path) {
		text_add(out, ", path: ");
		text_quoted(out, path, strlen(path));
	} else {
		text_add(out, ", path: @");
		text_quoted(out, path + 1, address->length - FAMILY_SIZE - 1);
	}
}

static void put_sockaddr(struct text *out, const struct systrace_data *address)
{
	int family = (int)data_uint(address, 0, FAMILY_SIZE);

	if (address->length < FAMILY_SIZE) {
		text_add(out, "{}");
		return;
	}
	put_named(out, "{family: ", ST_SET_FAMILY, family);
	if ((family == AF_INET && address->length >= offsetof(struct sockaddr_in, sin_zero)) ||
	    (family == AF_INET6 && address->length >= offsetof(struct sockaddr_in6, sin6_scope_id))) {
		put_internet(out, address, family);
	} else if (family == AF_UNIX && address->length > FAMILY_SIZE) {
		put_unix(out, address);
	} else if (family == AF_NETLINK && address->length >= 12) {
		put_int(out, ", pid: ", (int64_t)data_uint(address, 4, 4));
		put_hex(out, ", groups: ", data_uint(address, 8, 4));
	} else if (address->length > FAMILY_SIZE) {
		text_add(out, ", data: ");
		text_quoted(out, address->bytes + FAMILY_SIZE, address->length - FAMILY_SIZE);
	}
	text_char(out, '}');
}

void decode_sockaddr(const struct arg *arg)
{
	const struct systrace_data *address = arg_memory(arg, arg->value ? 0 : 1);

	if (address)
		put_sockaddr(arg->out, address);
}

void decode_msghdr(const struct arg *arg)
{
	const struct systrace_data *header = arg_copy(arg, ST_CAPTURE_FIXED);
	const struct systrace_data *name = arg_copy(arg, ST_CAPTURE_MSG_NAME);
	const struct systrace_data *data = arg_copy(arg, ST_CAPTURE_MSG_DATA);
	struct text *out = arg->out;
	size_t word = arg->word;

	if (!header) {
		decode_ptr(arg);
		return;
	}
	/* Every member of a msghdr begins on a word. */
	text_add(out, "{name: ");
	if (name && name->length)
		put_sockaddr(out, name);
	else
		put_address(out, data_uint(header, 0, word));
	text_add(out, ", iov: ");
	if (data)
		put_string(out, data);
	else
		put_address(out, data_uint(header, 2 * word, word));
	put_int(out, ", iovlen: ", data_int(header, 3 * word, word));
	put_int(out, ", controllen: ", data_int(header, 5 * word, word));
	if (arg->type->flow == ST_FLOW_OUT)
		put_named(out, ", flags: ", ST_SET_MSG, data_uint(header, 6 * word, 4));
	text_char(out, '}');
}

/* The module copies only the first message. */
void decode_mmsghdrs(const struct arg *arg)
{
	uint32_t count = arg_sibling(arg);

	if (!count || !arg_copy(arg, ST_CAPTURE_FIXED)) {
		decode_ptr(arg);
		return;
	}
	text_char(arg->out, '[');
	decode_msghdr(arg);
	text_add(arg->out, count > 1 ? ", ...]" : "]");
}

void decode_option_name(const struct arg *arg)
{
	static const struct {
		int level;
		enum st_set set;
	} levels[] = {
		{ SOL_SOCKET, ST_SET_SO }, { SOL_IP, ST_SET_SO_IP }, { SOL_IPV6, ST_SET_SO_IPV6 },
		{ SOL_TCP, ST_SET_SO_TCP }, { SOL_UDP, ST_SET_SO_UDP },
	};

	for (size_t i = 0; i < ARRAY_SIZE(levels); i++) {
		if (levels[i].level == (int)arg_sibling(arg)) {
			put_constant(arg->out, levels[i].set, (uint32_t)arg->value);
			return;
		}
	}
	decode_int(arg);
}

void decode_option_value(const struct arg *arg)
{
	const struct systrace_data *value = arg_copy(arg, ST_CAPTURE_NONE);

	if (value && value->length == sizeof(int))
		decode_int_at(arg);
	else
		decode_string(arg);
}

void decode_socketcall_args(const struct arg *arg)
{
	/* By call, from SYS_SOCKET to SYS_SENDMMSG. */
	static const uint8_t counts[] = { 0, 3, 3, 3, 2, 3, 3, 3, 4, 4, 4, 6, 6, 2, 5, 5, 3, 3, 4, 5, 4 };
	size_t count = arg_sibling(arg) < ARRAY_SIZE(counts) ? counts[arg_sibling(arg)] : 0;
	const struct systrace_data *args = arg_memory(arg, count ? 4 * count : SIZE_MAX);

	if (!args)
		return;
	for (size_t i = 0; i < count; i++)
		put_hex(arg->out, i ? ", " : "[", data_uint(args, 4 * i, 4));
	text_char(arg->out, ']');
}
