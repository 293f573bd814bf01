// Plays a sitting's screens in jsPsych, times them, and saves each answer. The server says where the person is.
"use strict";

(() => {
  const setup = JSON.parse(document.getElementById("setup").textContent);
  const FRAME_MS = 1000 / 60;
  const part = (id) => document.getElementById(id);
  const pause = (ms) => new Promise((resume) => setTimeout(resume, ms));

  // People's text only ever becomes a text node.
  function make(tag, properties = {}, ...children) {
    const element = Object.assign(document.createElement(tag), properties);
    element.append(...children.filter((child) => child));
    return element;
  }

  // What must outlast a reload: who this is, and the answers that the server has not acknowledged.
  const storageKey = `gima-lab ${setup.save} ${setup.identifier}`;
  function stored(value) {
    try {
      if (setup.preview) return null;
      if (value === undefined) return JSON.parse(localStorage.getItem(storageKey));
      value ? localStorage.setItem(storageKey, JSON.stringify(value)) : localStorage.removeItem(storageKey);
    } catch {} // storage is turned off, so only a reload would lose their place
    return null;
  }

  const me = stored() ?? { secret: null, joined: false, waiting: [] };
  const screens = new Map();
  const previewed = [];
  let position = 0; // of the next screen to show
  let maySeenBefore = me.joined;
  let deadline, expired, outcome, sending, interrupt, changed = () => {};

  function take(reply) {
    me.joined = true;
    me.waiting = reply.refused ? [] : me.waiting.filter((answer) => answer.position >= reply.position);
    stored(me);
    if (reply.refused) screens.clear();
    for (const screen of reply.screens ?? []) screens.set(screen.position, screen);
    const next = Math.max(reply.position, ...me.waiting.map((answer) => answer.position + 1));
    if (next !== position) { // after a reload, or answers from another tab
      position = next;
      maySeenBefore = true;
      interrupt?.();
    }
    if (reply.seconds_left != null && deadline === undefined) {
      deadline = Date.now() + 1000 * reply.seconds_left; // not performance.now(), which stops while a phone sleeps
      tick();
    }
    if (reply.end) outcome = reply;
  }

  async function post() {
    const answers = setup.preview ? previewed : me.waiting.slice(0, setup.batch);
    let have = position;
    while (screens.has(have)) have += 1;
    const body = { secret: me.secret, answers, more: me.waiting.length > answers.length, have, expired: Boolean(expired) };
    if (!me.joined) body.join = { identifier: setup.identifier ?? "", agreed: true };
    const abort = new AbortController();
    const timer = setTimeout(() => abort.abort(), 10000);
    try {
      const headers = { "Content-Type": "application/json", ...(setup.preview && { "X-CSRFToken": setup.preview }) };
      const response = await fetch(setup.save, { method: "POST", headers, body: JSON.stringify(body), signal: abort.signal });
      const reply = await response.json(); // a proxy's own error page fails here, and is tried again
      if (response.ok) take(reply);
      else if (response.status === 429 || response.status >= 500) return false;
      else outcome = reply;
      return true;
    } catch {
      return false;
    } finally {
      clearTimeout(timer);
    }
  }

  // One post at a time, until everything is saved and the next screen is here.
  async function send() {
    if (sending) return;
    sending = true;
    let failures = 0;
    do {
      failures = (await post()) ? 0 : failures + 1;
      part("status").textContent = failures > 1 ? "No connection. Your answers are kept here, and will be sent. Please leave this page open." : "";
      if (outcome) interrupt?.();
      changed();
      if (failures) await pause(Math.min(200 * failures, 2000) * (0.5 + Math.random()));
    } while (!outcome && (failures || expired || me.waiting.length || !screens.has(position)));
    sending = false;
  }

  function tick() {
    const left = Math.max(Math.ceil((deadline - Date.now()) / 1000), 0);
    part("clock").textContent = outcome ? "" : `${Math.floor(left / 60)}:${String(left % 60).padStart(2, "0")} left`;
    if (left && !outcome) return void setTimeout(tick, (deadline - Date.now()) % 1000);
    expired = true;
    interrupt?.();
    if (!outcome) send();
  }

  // Resolves with the answer, or with null if the screen is taken away.
  function present(display, screen) {
    return new Promise((resolve) => {
      const listening = new AbortController();
      const on = (target, type, listener) => target.addEventListener(type, listener, { signal: listening.signal });
      let onset, drawing = 0, pressed, timer, hidden = document.hidden;
      function finish(answer) {
        listening.abort();
        clearTimeout(timer);
        interrupt = null;
        resolve(answer);
      }
      function respond(response, time) {
        if (time >= onset) finish({ response, ms: Math.round(10 * Math.max(time - onset - drawing, 0)) / 10, hidden });
      }
      // A click comes when the finger lifts. Its press is the moment that matches a key's.
      const timeOf = (click) => (click.detail && pressed?.target.closest("button") === click.currentTarget ? pressed : click).timeStamp;
      const button = (className, response, ...content) =>
        make("button", { type: "button", className, onclick: (click) => respond(response(), timeOf(click)) }, ...content);

      const hint = (at) => make("kbd", { ariaHidden: "true" }, screen.keys[at].toUpperCase());
      const several = screen.takes === "several";
      const controls = screen.choices.map((text, at) =>
        several ? make("input", { type: "checkbox" }) : button("", () => at, hint(at), text));
      controls.forEach((control, at) => control.setAttribute("aria-keyshortcuts", screen.keys[at].toUpperCase()));
      const typed = screen.takes === "text" && make("textarea", { rows: 2, maxLength: setup.typed, ariaLabel: screen.text, spellcheck: false });
      const entered = () =>
        typed ? [...typed.value].map((sign) => (/[\0\ud800-\udfff]/u.test(sign) ? "" : sign)).join("").trim()
        : several ? controls.flatMap((box, at) => (box.checked ? [at] : [])) : null;
      const go = (typed || several || !(controls.length || screen.seconds)) && button("go", entered, "Continue");
      const heading = make("h1", { tabIndex: -1, id: "heading", dir: "auto" }, screen.lead && make("span", { className: "lead" }, `${screen.lead} `), screen.text);
      const short = screen.choices.every((text) => text.length < 13);
      const group = controls.length && make("div", { className: short ? "choices short" : "choices", role: "group" },
        ...controls.map((control, at) => (several ? make("label", { className: "choice" }, control, hint(at), screen.choices[at]) : control)));
      if (group) group.setAttribute("aria-labelledby", "heading");
      const symbol = screen.symbol && make("div", { className: "symbol", ariaHidden: "true" }, screen.symbol);
      display.replaceChildren(...[make("div", { className: "question" }, heading, symbol), group, typed, go].filter((own) => own));
      if (screen.progress) part("progress").textContent = screen.progress;
      (typed || heading).focus({ preventScroll: true }); // so that a screen reader reads it
      scrollTo(0, 0);

      on(document, "visibilitychange", () => (hidden = true));
      on(display, "pointerdown", (event) => (pressed = event));
      on(document, "keydown", (event) => {
        if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing) return;
        const at = screen.keys.indexOf(event.key.toLowerCase());
        const enters = event.key === "Enter" && go && !event.shiftKey;
        if (at < 0 && !enters) return;
        event.preventDefault();
        if (event.repeat) return; // a key that is held down must not answer the next screen too
        if (enters) respond(entered(), event.timeStamp);
        else if (several) controls[at].click();
        else respond(at, event.timeStamp);
      });
      interrupt = () => finish(null);
      requestAnimationFrame((frame) => {
        if (listening.signal.aborted) return;
        onset = frame;
        // That is when the frame was begun. A task that is set now runs once it is drawn, unless the browser is busy.
        setTimeout(() => (drawing = Math.min(performance.now() - frame, FRAME_MS)));
        display.dataset.position = screen.position;
        if (screen.seconds) timer = setTimeout(() => respond(null, performance.now()), frame + 1000 * screen.seconds - performance.now());
      });
    });
  }

  // jsPsych's own plug-ins take HTML, and start their clock before the frame is drawn.
  class ScreenPlugin {
    static info = { name: "screen", version: "1.0.0", parameters: {}, data: {} };

    async trial(display) {
      while (!outcome && (expired || !screens.has(position))) await new Promise((resume) => (changed = resume));
      if (outcome) return {};
      const screen = screens.get(position);
      const reloaded = maySeenBefore;
      maySeenBefore = false;
      const answer = await present(display, screen);
      delete display.dataset.position;
      if (answer) {
        me.waiting.push({ position: screen.position, check: screen.check, ...answer, reloaded });
        if (setup.preview) previewed.push(me.waiting.at(-1));
        stored(me);
        position += 1;
        send();
      }
      return {};
    }
  }

  function say(title, ...content) {
    const heading = make("h1", { tabIndex: -1 }, title);
    part("message").replaceChildren(heading, ...content.filter((own) => own));
    heading.focus();
  }

  // For a computer that people share. With an identifier, each has a link of their own.
  const afresh = () => !setup.identifier && !setup.preview && !me.waiting.length &&
    make("button", { className: "aside", onclick: () => (stored(null), location.reload()) }, "I am someone else: start afresh");

  function end() {
    part("task").hidden = true;
    part("progress").textContent = part("clock").textContent = "";
    if (!outcome.end) return say(outcome.message, afresh());
    say(outcome.end.out_of_time ? "Time is up. Thank you." : "That was all. Thank you.",
      ...outcome.end.lines.map((line) => make("p", {}, line)),
      make("p", {}, "Your answers are saved. Your completion code is"), make("p", { className: "code" }, outcome.end.code), afresh());
  }

  async function play() {
    part("welcome").hidden = true;
    part("message").replaceChildren();
    const jsPsych = initJsPsych({ display_element: "task", use_webaudio: false, on_trial_start: () => (part("task").tabIndex = -1) });
    await jsPsych.run([{ timeline: [{ type: ScreenPlugin, record_data: false }], loop_function: () => !outcome }]);
    end();
  }

  addEventListener("beforeunload", (event) => me.waiting.length && !outcome && !setup.preview && event.preventDefault());

  if (me.secret) {
    send().then(() => {
      if (outcome) return end();
      say("Welcome back.", make("button", { className: "go", onclick: play }, "Carry on"), afresh());
    });
  } else {
    part("welcome").hidden = false;
    part("welcome").addEventListener("submit", (event) => {
      event.preventDefault();
      me.secret = [...crypto.getRandomValues(new Uint8Array(16))].map((byte) => byte.toString(16).padStart(2, "0")).join("");
      stored(me);
      send();
      play();
    }, { once: true });
  }
})();
