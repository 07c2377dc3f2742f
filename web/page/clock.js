// A worker that wakes the page. A hidden tab gets no frames and about one timer a second, but its workers' timers
// keep their pace. It sleeps once for each message, so no wake-ups pile up while the page is busy.

self.onmessage = (event) => setTimeout(() => self.postMessage(null), event.data);
