// The page's end of the conversation with Python. A text message is a JSON request, named by
// its `do`; a binary message steps the open games. Each gets one answer, JSON or binary.
const requests = (dinolab.requests = {});
// Long work is answered in slices of this length, so that Python can tell it from a frozen page.
dinolab.SLICE_MS = 200;

function answer(message) {
  try {
    const request = typeof message === "string" ? JSON.parse(message) : null;
    const reply = request === null ? dinolab.stepGames(message) : requests[request.do](request);
    return reply instanceof Uint8Array ? reply : JSON.stringify(reply ?? {});
  } catch (error) {
    return JSON.stringify({ error: String(error) });
  }
}

/** Open a socket to the server that this page came from. */
dinolab.openSocket = (path) => {
  const socket = new WebSocket(new URL(path, location.href).href.replace(/^http/, "ws"));
  socket.binaryType = "arraybuffer";
  return socket;
};

dinolab.serve = (socket) => {
  socket.onmessage = ({ data }) => socket.send(answer(data));
};

/** The same conversation through WebDriver, which carries only text: bytes travel as [base64]. */
dinolab.answerText = (message) => {
  const reply = answer(typeof message === "string" ? message : Uint8Array.fromBase64(message[0]).buffer);
  return typeof reply === "string" ? reply : [reply.toBase64()];
};
