/** Open a socket to the server that this page came from. */
export function openSocket(path) {
  const socket = new WebSocket(new URL(path, location.href).href.replace(/^http/, "ws"));
  socket.binaryType = "arraybuffer";
  return socket;
}
