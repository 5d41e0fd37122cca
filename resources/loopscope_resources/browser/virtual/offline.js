// Keeps a page from the connections that Loopscope cannot intercept as it does requests.

const DEVELOPMENT_SOCKETS = /vite-(hmr|ping)|webpack-hmr|sockjs-node|livereload|browser-sync/;

/** @param {(target: string) => void} refused */
export function goOffline(refused) {
  /** One that is for ever about to open, so that the page neither sends nor tries again. */
  class Socket extends EventTarget {
    constructor(/** @type {unknown} */ url, /** @type {unknown} */ protocols) {
      super();
      this.url = String(url);
      this.readyState = 0;
      if (!DEVELOPMENT_SOCKETS.test(`${url} ${protocols}`)) refused(`WebSocket ${url}`);
    }
    send() {}
    close() {}
  }
  const states = { CONNECTING: 0, OPEN: 1, CLOSING: 2, CLOSED: 3 };
  Object.assign(Socket.prototype, states);
  Reflect.set(globalThis, "WebSocket", Object.assign(Socket, states));
  const others = [
    "WebSocketStream",
    "WebTransport",
    "RTCPeerConnection",
    "webkitRTCPeerConnection",
  ];
  for (const name of others.filter((each) => each in globalThis)) {
    Reflect.set(globalThis, name, function () {
      refused(name);
      throw new DOMException(`${name} needs --network`, "NetworkError");
    });
  }
}
