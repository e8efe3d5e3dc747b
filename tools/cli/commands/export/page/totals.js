// SPDX-License-Identifier: GPL-2.0
// Sums of threads' time and of files, with idle waits set apart as the reports do.

const BUCKET_TITLES = {
	oncpu: "On CPU", ulock: "User locks", uwait: "User waits", klock: "Kernel locks", kwait: "Kernel waits",
	net: "Network", disk: "Disk", faults: "Page faults", unknown: "Unknown",
};
const FILE_COUNTERS = ["opens", "reads", "read_bytes", "writes", "write_bytes", "syncs", "errors", "io_ns",
		       "waits", "wait_ns", "idle_ns"];

const ranksIdle = () => $("idle").checked;
const bucketTitle = bucket => BUCKET_TITLES[data.buckets[bucket]] ?? data.buckets[bucket];
const bucketCell = bucket => element("td", "", painted("swatch", bucket), bucketTitle(bucket));
const gaugeCells = (bucket, ns, whole) => [
	element("td", "gauge", meter([[bucket, ns]], whole)),
	element("td", ns ? "number" : "number muted", ns ? duration(ns) : "\u2013"),
	element("td", "number muted", ns ? percent(ns, whole) : ""),
];

// A time is each bucket's "ns", and the part of that which was "idle".
const noTime = () => ({ ns: data.buckets.map(() => 0), idle: data.buckets.map(() => 0) });

function addTask(time, { reasons: packed }) {
	for (let i = 0; i < packed.length; i += 3) {
		time.ns[reasons[packed[i]].bucket] += packed[i + 1];
		time.idle[reasons[packed[i]].bucket] += packed[i + 2];
	}
	return time;
}

const timeOfTasks = tasks => tasks.reduce(addTask, noTime());

// A task's totals do not tell its execs apart, so there the thread's states stand in.
function addThread(time, { task, states }) {
	if (task?.threads.length === 1)
		return addTask(time, task);
	for (let i = 0; i < states.length; i++) {
		const { bucket, idle } = reasons[states.field(i, 1)];

		time.ns[bucket] += states.field(i, 0);
		time.idle[bucket] += idle ? states.field(i, 0) : 0;
	}
	return time;
}

function timeOfRow(row) {
	const time = row.threads.reduce(addThread, noTime());

	if (!row.process)
		return time;

	const ns = data.buckets.map((name, bucket) => row.process.buckets[bucket] ?? 0);

	return { ns, idle: time.idle.map((idle, bucket) => Math.min(idle, ns[bucket])) };
}

// The buckets to show, and a sentence for what they leave out. If nearly all was idle, that is the answer.
function setApart({ ns, idle }) {
	const words = `${duration(sum(idle))} waiting for work or for children.`;

	if (!sum(idle))
		return { ns, apart: "" };
	if (ranksIdle() || sum(ns) - sum(idle) < sum(ns) / 20)
		return { ns, apart: `The threads' time includes ${words}` };
	return { ns: ns.map((whole, bucket) => whole - idle[bucket]), apart: `Set apart: ${words}` };
}

const blockedNs = file => (file.wait_ns ?? 0) - (ranksIdle() ? 0 : file.idle_ns ?? 0);

// A row for each key, with the "parts" that it sums. Where a sort finds rows equal, the costlier is first.
function sumBy(files, keyOf, describe) {
	const rows = new Map();

	for (const file of files)
		entryOf(rows, keyOf(file), () => ({ ...describe(file), parts: [] })).parts.push(file);
	for (const row of rows.values()) {
		for (const key of FILE_COUNTERS)
			row[key] = row.parts.reduce((n, part) => n + (part[key] ?? 0), 0);
		row.blocked_ns = blockedNs(row);
		row.processes = new Set(row.parts.map(userOf)).size;
	}
	return [...rows.values()].sort((a, b) => b.io_ns - a.io_ns);
}

// What is no watched process's goes by the name of its stand-in.
const userOf = file => file.process < 0 ? file.comm : file.process;

function sumFiles(files, byPeer) {
	const nameOf = file => byPeer && file.peer ? file.peer + (file.role === "server" ? " (server)" : "") : file.name;

	return sumBy(files, file => `${file.type} ${nameOf(file)}`,
		     file => ({ name: nameOf(file), type: file.type, only_waited_on: file.only_waited_on }));
}
