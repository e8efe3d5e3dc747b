// SPDX-License-Identifier: GPL-2.0
// The pointer over the timeline: tips, drags, the wheel and double clicks.

// Negative over the labels.
function fractionAt(event) {
	const box = $("overview").getBoundingClientRect();

	return (event.clientX - box.left) / box.width;
}

const timeAt = event => view.from + fractionAt(event) * (view.to - view.from);

function describeAt(event, row) {
	const time = timeAt(event), list = row ? drawnThread(row)?.states : path;

	if (!list?.length || fractionAt(event) < 0 || time < list.times[0] || time > list.times[list.length])
		return [];

	const i = list.find(time), on = row ? data.names[list.field(i, 2)] : null, reason = reasons[list.field(i, 1)];
	const who = row ? drawnThread(row) : threads[list.field(i, 2)];

	return [
		element("div", "", painted("swatch", reason.bucket), element("span", "strong", reason.name),
			`${reason.idle ? ", idle," : ""} for ${duration(list.field(i, 0))}` +
			(list.field(i, 0) < 2 * data.resolution_ns ? " in all, near " : ", from ") + instant(list.times[i])),
		...[on, who && `${who.row.label} (${who.tid})`].filter(Boolean).map(text => nameElement("div", text)),
	];
}

function hideTip() {
	$("tip").hidden = true;
}

function showTip(event, lines) {
	const tip = $("tip");

	tip.replaceChildren(...lines);
	tip.hidden = !lines.length;
	tip.style.left = Math.max(0, Math.min(event.clientX + 14, window.innerWidth - tip.offsetWidth - 24)) + "px";
	tip.style.top = Math.min(event.clientY + 16, window.innerHeight - tip.offsetHeight - 4) + "px";
}

/*
 * A click makes the rows anew and may scroll them, so the second of two can land anywhere.
 * It is caught on its way there, and does what the first one left for it.
 */
let firstClick = null;

function startPointer() {
	let second = false;

	window.addEventListener("pointerup", event => {
		second = Boolean(firstClick?.again) && event.timeStamp - firstClick.event.timeStamp < 400 &&
			Math.hypot(event.clientX - firstClick.event.clientX, event.clientY - firstClick.event.clientY) < 5;
		if (second) {
			event.stopPropagation();
			firstClick.again();
		}
		firstClick = null;
	}, true);
	window.addEventListener("click", event => {
		if (second && event.detail) {
			event.stopPropagation();
			event.preventDefault();
			getSelection().removeAllRanges();
		}
		second = false;
	}, true);
	for (const name of ["scroll", "keydown", "resize"])
		window.addEventListener(name, hideTip, true);
}

// "clicked" gets the presses that were not drags, and may return what a second one is to do.
function listenToPointer(target, rowAt, clicked) {
	let press = null;

	target.addEventListener("pointerdown", event => {
		if (!event.button && fractionAt(event) <= 1)
			press = { at: fractionAt(event), x: event.clientX, dragged: false };
	});
	target.addEventListener("pointermove", event => {
		const row = rowAt(event);

		if (press?.at >= 0 && event.buttons && (press.dragged || Math.abs(event.clientX - press.x) > 3)) {
			pan(press.at - fractionAt(event));
			Object.assign(press, { at: Math.max(fractionAt(event), 0), dragged: true });
		}
		showTip(event, press?.dragged || row === undefined ? [] : describeAt(event, row));
	});
	target.addEventListener("pointerup", event => {
		if (press && !press.dragged)
			firstClick = { event, again: clicked(event) };
		press = null;
	});
	target.addEventListener("pointerleave", () => {
		press = null;
		hideTip();
	});
	target.addEventListener("wheel", event => {
		const sideways = event.shiftKey ? event.deltaX || event.deltaY : event.deltaX;

		if (event.ctrlKey || event.metaKey)
			zoom(Math.exp(Math.max(-100, Math.min(event.deltaY, 100)) / 200), Math.max(fractionAt(event), 0));
		else if (event.shiftKey || Math.abs(sideways) > Math.abs(event.deltaY))
			pan(sideways / 1000);
		else
			return;
		event.preventDefault();
	}, { passive: false });
}
