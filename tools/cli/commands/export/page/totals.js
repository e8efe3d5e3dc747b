// SPDX-License-Identifier: GPL-2.0
// Sums of threads' time and of files, with idle waits set apart as the reports do.

const BUCKET_TITLES = {
	oncpu: "On CPU", ulock: "User locks", uwait: "User waits", klock: "Kernel locks", kwait: "Kernel waits",
	net: "Network", disk: "Disk", faults: "Page faults", unknown: "Unknown",
};
const FILE_COUNTERS = ["opens", "reads", "read_bytes", "writes", "write_bytes", "syncs", "errors", "io_ns",
		       "waits", "wait_ns", "idle_ns", "idle_io_ns"];
const ALWAYS_APART = { "uwait.child": "waiting for children", "kwait.idle": "of idle kernel threads" };

const ranksIdle = () => $("idle").checked;
const bucketTitle = bucket => BUCKET_TITLES[data.buckets[bucket]] ?? data.buckets[bucket];
const bucketCell = bucket => element("td", "", painted("swatch", bucket), bucketTitle(bucket));
const gaugeCells = (bucket, ns, whole) => [
	element("td", "gauge", meter([[bucket, ns]], whole)),
	element("td", ns ? "number" : "number muted", ns ? duration(ns) : "\u2013"),
	element("td", "number muted", ns ? percent(ns, whole) : ""),
];

// A time has each reason's "ns", and the part of that which was "idle".
const noTime = () => ({ ns: data.reasons.map(() => 0), idle: data.reasons.map(() => 0) });

function addTask(time, { reasons: packed }) {
	for (let i = 0; i < packed.length; i += 3) {
		time.ns[packed[i]] += packed[i + 1];
		time.idle[packed[i]] += packed[i + 2];
	}
	return time;
}

// A task's totals do not tell its execs apart, so there the thread's states stand in.
function addThread(time, { task, states }) {
	if (task?.threads.length === 1)
		return addTask(time, task);
	for (let i = 0; i < states.length; i++) {
		const reason = states.field(i, 1) % data.reasons.length;

		time.ns[reason] += states.field(i, 0);
		time.idle[reason] += reasons[states.field(i, 1)].idle ? states.field(i, 0) : 0;
	}
	return time;
}

const inBuckets = times => data.buckets.map((name, bucket) => sum(times.filter((ns, i) => reasons[i].bucket === bucket)));

// The buckets to show, out of "whole", and sentences for the rest. As in "time", ALWAYS_APART stays apart.
function setApart(time, withWork, whole = inBuckets(time.ns)) {
	const always = time.idle.map((ns, i) => ALWAYS_APART[reasons[i].name] ? ns : 0), work = sum(time.idle) - sum(always);
	const out = inBuckets(withWork ? always : time.idle);
	const parts = always.flatMap((ns, i) => ns ? [`${duration(ns)} ${ALWAYS_APART[reasons[i].name]}`] : []);

	if (work && !withWork)
		parts.unshift(`${duration(work)} waiting for work`);
	return {
		ns: out.map((ns, bucket) => Math.max((whole[bucket] ?? 0) - ns, 0)),
		apart: (work && withWork ? `This includes ${duration(work)} of waiting for work. ` : "") +
			(parts.length ? `Set apart: ${parts.join(", ")}.` : ""),
	};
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
		row.calls_ns = row.io_ns - (ranksIdle() ? 0 : row.idle_io_ns);
		row.processes = new Set(row.parts.map(userOf)).size;
	}
	return [...rows.values()].sort((a, b) => b.calls_ns - a.calls_ns || b.wait_ns - a.wait_ns);
}

// What is no watched process's goes by the name of its stand-in.
const userOf = file => file.process < 0 ? file.comm : file.process;

function sumFiles(files, byPeer) {
	const nameOf = file => byPeer && file.peer ? file.peer + (file.role === "server" ? " (server)" : "") : file.name;

	return sumBy(files, file => `${file.type} ${nameOf(file)}`,
		     file => ({ name: nameOf(file), type: file.type, only_waited_on: file.only_waited_on }));
}
