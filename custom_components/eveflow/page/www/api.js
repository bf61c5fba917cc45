// The integration's websocket commands.

const RETRY_MS = 1000;
const DISCONNECTED = { refusal: { code: "disconnected" } };

export class Api {
  constructor(connection) {
    this.connection = connection;
  }

  /** The result. Whatever goes wrong comes back as a `refusal`, as the server's own do. */
  async call(name, fields = {}) {
    try {
      return await this.connection.sendMessagePromise({ type: `eveflow/${name}`, ...fields });
    } catch (error) {
      return typeof error?.code === "string"
        ? { refusal: { code: "rejected", other: error.message } }
        : DISCONNECTED;
    }
  }

  /** Passes on a subscription's events until the result is called, or the connection is lost. */
  subscribe(name, fields, onEvent, onLost) {
    let isOpen = true;
    const close = () => {
      const wasOpen = isOpen;
      isOpen = false;
      this.connection.removeEventListener("disconnected", lose);
      return wasOpen;
    };
    // Not at once: the connection is still going through its listeners.
    const lose = () => setTimeout(() => close() && onLost());
    this.connection.addEventListener("disconnected", lose);
    const message = { type: `eveflow/${name}`, ...fields };
    const subscribed = this.connection
      .subscribeMessage((event) => isOpen && onEvent(event), message, { resubscribe: false })
      .catch(() => void lose());
    return () => close() && subscribed.then((unsubscribe) => unsubscribe?.()).catch(() => {});
  }

  /** The page's state, again and again. After a restart the integration may take a while to load. */
  follow(onState, onLost) {
    let timer, stop;
    const start = () => {
      const retry = () => {
        onLost();
        timer = setTimeout(start, RETRY_MS);
      };
      if (this.connection.connected) stop = this.subscribe("subscribe", {}, onState, retry);
      else retry();
    };
    start();
    return () => {
      clearTimeout(timer);
      stop?.();
    };
  }
}
