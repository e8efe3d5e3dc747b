// SPDX-License-Identifier: GPL-2.0
// The two canvases. A frame costs what is visible, whatever the size of the run.

const view = { from: 0, to: wall };
const AXIS = 22, CHART = 46;	// pixels, as .captions
let colours;

function readColours() {
	const style = getComputedStyle(document.documentElement);
	const get = name => style.getPropertyValue("--" + name);

	colours = { buckets: data.buckets.map(get) };
	for (const name of ["line", "muted", "path", "oncpu", "kwait"])
		colours[name] = get(name);
}

// Sizes a canvas to the room beside the labels, and gives a cleared surface in CSS pixels.
function surface(canvas) {
	const width = Math.max($("tree").clientWidth - canvas.offsetLeft - 8, 1);
	const height = canvas.parentNode.clientHeight, ratio = window.devicePixelRatio;
	const pen = canvas.getContext("2d"), scale = width / (view.to - view.from);

	if (canvas.width !== Math.round(width * ratio) || canvas.height !== Math.round(height * ratio)) {
		canvas.style.width = width + "px";
		canvas.width = Math.round(width * ratio);
		canvas.height = Math.round(height * ratio);
	}
	pen.setTransform(ratio, 0, 0, ratio, 0, 0);
	pen.clearRect(0, 0, width, height);
	return { pen, width, height, x: time => Math.min(Math.max((time - view.from) * scale, 0), width) };
}

// An idle wait is drawn thin. So a paint is a bucket, or after those a bucket when idle.
const paintOf = ({ bucket, idle }) => bucket + (idle && !ranksIdle() ? data.buckets.length : 0);

/*
 * Stretches thinner than a pixel share it. Each pixel goes to the paint with the
 * most time not yet drawn, so a thread that runs a third of the time is a third green.
 */
function drawStretches({ pen, x }, list, top, height) {
	const owed = new Float64Array(2 * data.buckets.length), paints = reasons.map(paintOf);
	let paint = -1, start = Math.floor(x(list.times[list.find(view.from)])), next = start;
	const flush = () => {
		const inset = paint < data.buckets.length ? 0 : height / 2 - 1;

		pen.fillStyle = colours.buckets[paint % data.buckets.length];
		pen.fillRect(start, top + inset, next - start, height - 2 * inset);
		start = next;
	};
	const extend = (to, wanted) => {
		if (paint >= 0 && wanted !== paint)
			flush();
		paint = wanted;
		next = to;
	};
	const mostOwed = () => {
		let most = 0;

		for (let b = 1; b < owed.length; b++)
			if (owed[b] > owed[most])
				most = b;
		return most;
	};

	if (!list.length || list.times[0] > view.to || list.times[list.length] < view.from)
		return;
	for (let i = list.find(view.from); i < list.length && list.times[i] < view.to; i++) {
		const left = x(list.times[i]), right = x(list.times[i + 1]);

		if (right - left >= 2) {
			extend(Math.floor(right), paints[list.field(i, 1)]);
			owed.fill(0);
			continue;
		}
		owed[paints[list.field(i, 1)]] += right - left;
		while (next + 1 <= right) {
			const most = mostOwed();

			owed[most]--;
			extend(next + 1, most);
		}
	}
	if (paint < 0)
		extend(next + 1, mostOwed());
	flush();
}

function drawGrid({ pen, width, height, x }, labelled) {
	const least = (view.to - view.from) * 110 / width, power = 10 ** Math.floor(Math.log10(least));
	const step = Math.max(1, [1, 2, 5, 10].map(n => n * power).find(n => n >= least));
	const from = data.origin_ns + view.from, to = data.origin_ns + view.to;
	const [unit, name] = to >= 1e9 ? [1e9, "s"] : to >= 1e6 ? [1e6, "ms"] : [1e3, "us"];
	const digits = Math.max(0, Math.ceil(Math.log10(unit / step) - 1e-9));

	pen.font = "11px " + getComputedStyle(document.body).fontFamily;
	for (let time = Math.ceil(from / step) * step; time < to; time += step) {
		const label = `${(time / unit).toFixed(digits)} ${name}`, left = Math.floor(x(time - data.origin_ns));

		pen.fillStyle = colours.line;
		pen.fillRect(left, 0, 1, height);
		pen.fillStyle = colours.muted;
		if (labelled && left + 5 + pen.measureText(label).width < width)
			pen.fillText(label, left + 5, 15);
	}
}

const peak = data.running.reduce((most, n, i) => Math.max(most, Math.ceil(n + data.runnable[i] - 0.01)), 1);

function drawOverview() {
	const canvas = surface($("overview")), { pen, x } = canvas;
	const slot = wall / data.running.length, unit = (CHART - 4) / peak;
	// Slots are averaged into bars a few pixels wide.
	const group = 2 ** Math.max(0, Math.ceil(Math.log2(3 * (view.to - view.from) / canvas.width / slot)));

	drawGrid(canvas, true);
	for (let i = 0; i < data.running.length; i += group) {
		const left = Math.round(x(i * slot)), width = Math.round(x(Math.min((i + group) * slot, wall))) - left;
		let top = AXIS + CHART;

		for (const [values, colour] of [[data.running, colours.oncpu], [data.runnable, colours.kwait]]) {
			const part = values.slice(i, i + group), height = sum(part) / part.length * unit;

			pen.fillStyle = colour;
			pen.fillRect(left, top -= height, width, height);
		}
	}
	drawStretches(canvas, path, AXIS + CHART + 5, 14);
}

// Underlines the rows that the critical path runs through, or that they are folded into, and joins them.
function drawPath({ pen, x }, rowTop) {
	const height = $("timeline").clientHeight;
	let last, lastTop, drawn = -1, underlined;

	pen.fillStyle = colours.path;
	for (let i = path.find(view.from); i < path.length && path.times[i] < view.to; i++) {
		const row = threads[path.field(i, 2)]?.row.shownAs, top = row && rowTop(row);
		const left = Math.floor(x(path.times[i])), right = Math.ceil(x(path.times[i + 1]));
		const here = top > -ROW && top < height;

		// A join with neither end in sight would only be clutter.
		if (row !== last && left > drawn + 2 && !isNaN(top - lastTop) && (here || (lastTop > -ROW && lastTop < height))) {
			pen.globalAlpha = 0.3;
			pen.fillRect(left, lastTop + 18, 1, top - lastTop);
			pen.globalAlpha = 1;
			drawn = left;
		}
		if (here && (underlined !== right || row !== last)) {
			pen.fillRect(left, top + 17, Math.max(right - left, 1), 3);
			underlined = right;
		}
		[last, lastTop] = [row, top];
	}
}

// While its threads have no rows in sight, a process or a pool shows the busiest of them.
const drawnThread = row => row.showsThreads ? undefined : row.busiest;

function drawTimeline() {
	const canvas = surface($("timeline")), [first, end] = tree.visible(), scroll = tree.box.scrollTop;
	const rowTop = row => row.index >= 0 ? row.index * ROW - scroll : undefined;

	drawGrid(canvas, false);
	for (const row of tree.items.slice(first, end)) {
		const thread = drawnThread(row);

		if (thread) {
			drawStretches(canvas, thread.states, rowTop(row) + 4, 12);
		} else if (row.end >= view.from && row.begin <= view.to) {
			canvas.pen.strokeStyle = colours.buckets.at(-1);
			canvas.pen.strokeRect(canvas.x(row.begin) + 0.5, rowTop(row) + 6.5,
					      Math.max(canvas.x(row.end) - canvas.x(row.begin) - 1, 1), 7);
		}
	}
	drawPath(canvas, rowTop);
}

function draw() {
	drawOverview();
	drawTimeline();
	$("window").textContent = `${duration(view.to - view.from)} shown`;
}

const redraw = oncePerFrame(draw);

function setView(from, width) {
	width = Math.min(Math.max(width, 1000), wall);
	view.from = Math.min(Math.max(from, 0), wall - width);
	view.to = view.from + width;
	hideTip();
	redraw();
}

// The instant under "around", a fraction of the width, stays in place.
function zoom(factor, around = 0.5) {
	const width = view.to - view.from, wanted = Math.max(width * factor, 1000);

	setView(view.from + (width - wanted) * around, wanted);
}

const pan = fraction => setView(view.from + (view.to - view.from) * fraction, view.to - view.from);
