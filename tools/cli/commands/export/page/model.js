// SPDX-License-Identifier: GPL-2.0
// Links the data into a tree of rows: a process, then its threads if it has several, then its children.

const POOL_LEAST = 4;	// threads of one name that get a row to fold them
const reasons = [false, true].flatMap(idle => data.reasons.map(reason => ({ ...reason, idle })));

// Unpacks [ns, reason, name, ...] into stretches that can be searched by time.
function stretches(begin, packed, stride) {
	const length = packed.length / stride, times = new Float64Array(length + 1);

	times[0] = begin;
	for (let i = 0; i < length; i++)
		times[i + 1] = times[i] + packed[i * stride];
	return {
		length, times,
		field: (i, n) => packed[i * stride + n],
		// The last stretch to begin by "time", or else the first.
		find(time) {
			let low = 0, high = length - 1;

			while (low < high) {
				const middle = (low + high + 1) >> 1;

				if (times[middle] <= time)
					low = middle;
				else
					high = middle - 1;
			}
			return low;
		},
	};
}

const path = stretches(0, data.path, 3);	// ns, reason, thread
const roots = [];

function addRow(parent, row) {
	Object.assign(row, { parent, children: [], owner: row.kind === "process" ? row : parent.owner });
	(parent?.children ?? roots).push(row);
	return row;
}

// A thread here lasts for one exec. Its task has its totals, over all execs under that pid.
const threads = data.threads.map(thread => thread && { ...thread, states: stretches(thread.begin_ns, thread.states, 3) });
const threadsOf = data.processes.map(() => []), tasksById = new Map();

for (const task of data.tasks)
	entryOf(tasksById, `${task.origin} ${task.tid}`, () => []).push(Object.assign(task, { threads: [] }));

for (const thread of threads.filter(Boolean)) {
	const { states } = thread, tasks = tasksById.get(`${data.processes[thread.process].origin} ${thread.tid}`);

	thread.end_ns = states.times[states.length];
	thread.task = tasks?.findLast(task => task.begin_ns < thread.end_ns) ?? tasks?.[0];
	thread.task?.threads.push(thread);
	thread.busy_ns = thread.path_ns = 0;
	for (let i = 0; i < states.length; i++)
		thread.busy_ns += reasons[states.field(i, 1)].idle ? 0 : states.field(i, 0);
	threadsOf[thread.process].push(thread);
}

for (let i = 0; i < path.length; i++)
	if (threads[path.field(i, 2)])
		threads[path.field(i, 2)].path_ns += path.field(i, 0);

function rowOfThreads(kind, label, id, members) {
	return {
		kind, label, id, threads: members,
		begin: members.reduce((least, thread) => Math.min(least, thread.begin_ns), Infinity),
		end: members.reduce((most, thread) => Math.max(most, thread.end_ns), 0),
		busiest: members.reduce((most, thread) => thread.busy_ns > most.busy_ns ? thread : most, members[0]),
		critical: members.some(thread => thread.path_ns),
	};
}

function addThreadRows(owner) {
	const pools = new Map();

	for (const thread of owner.threads)
		entryOf(pools, thread.pool, () => []).push(thread);
	for (const [name, members] of pools) {
		const pooled = members.length >= POOL_LEAST && pools.size > 1;
		const parent = pooled ? addRow(owner, rowOfThreads("pool", name, `\u00d7${count(members.length)}`, members)) : owner;

		for (const thread of members)
			thread.row = addRow(parent, rowOfThreads("thread", thread.comm, thread.tid, [thread]));
	}
}

// A hidden process has no row, and its children hang from the nearest ancestor that has.
const processRows = [], nearestRows = [];

data.processes.forEach((process, index) => {
	nearestRows[index] = nearestRows[process.parent];
	if (process.hidden)
		return;

	const row = addRow(nearestRows[index], {
		...rowOfThreads("process", process.brief ?? process.command, process.pid, threadsOf[index]),
		process, begin: process.begin_ns, end: process.end_ns, files: [],
	});

	nearestRows[index] = processRows[index] = row;
	if (row.threads.length === 1)
		row.threads[0].row = row;
	else
		addThreadRows(row);
});

for (const file of data.files)
	processRows[file.process]?.files.push(file);

const placesOf = (row, key) => [...new Set(row.threads.map(thread => thread.task?.[key]).filter(Boolean))];

// Every row in the tree's order. A loop, since a chain of execs can be deeper than the stack.
const allRows = [];
for (const pending = roots.slice().reverse(); pending.length;) {
	const row = pending.pop();

	row.depth = row.parent ? row.parent.depth + 1 : 0;
	row.words = [row.id, row.label, row.process?.command, row.process?.exe, row.threads.length === 1 ? row.threads[0].comm : "",
		     ...placesOf(row, "cgroup"), ...placesOf(row, "container")].join(" ").toLowerCase();
	allRows.push(row);
	for (let i = row.children.length; i--;)
		pending.push(row.children[i]);
}
