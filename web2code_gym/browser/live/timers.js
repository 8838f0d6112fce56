// Runs among a page's scripts, and tells when its next timer is due. Lying here only misleads the waiting.
(() => {
  const due = new Map();
  const { setTimeout: later, clearTimeout: cancel, requestAnimationFrame: onFrame } = window;
  for (const [set, clear, once] of [
    ["setTimeout", "clearTimeout", true],
    ["setInterval", "clearInterval", false],
  ]) {
    const [start, stop] = [window[set], window[clear]];
    window[set] = (task, delay, ...values) => {
      if (typeof task !== "function") return start(task, delay);
      const run = () => {
        if (once) due.delete(id);
        else due.set(id, performance.now() + (+delay || 0));
        task.apply(window, values);
      };
      const id = start(run, delay);
      due.set(id, performance.now() + (+delay || 0));
      return id;
    };
    window[clear] = (id) => {
      due.delete(id);
      stop(id);
    };
  }
  // React renders in slices, and asks for each with a message to itself.
  window.MessageChannel = class extends MessageChannel {
    constructor() {
      super();
      const { port1, port2 } = this;
      const post = port2.postMessage.bind(port2);
      let expiry;
      port1.addEventListener("message", () => due.delete(port1));
      port2.postMessage = (...message) => {
        post(...message);
        due.set(port1, performance.now());
        // A port that has gone to a worker never tells of its arrival.
        cancel(expiry);
        expiry = later(() => due.delete(port1), 1000);
      };
    }
  };
  // Chromium reports the end of a reply only once it is read, and many pages look at its status alone.
  const ask = window.fetch;
  window.fetch = (...request) => ask(...request).then((reply) => (reply.clone().body?.pipeTo(new WritableStream()).catch(() => {}), reply));
  const next = () => [...due.values()].reduce((one, other) => Math.min(one, other - performance.now()), 1e9);
  Object.defineProperty(window, "__nextTimer", {
    value: () => new Promise((done) => onFrame(() => later(() => done(next()), 0))),
  });
})();
