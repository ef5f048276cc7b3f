// The page's end of the conversation with Python; docs/messages.md lists what is said. A text message is a JSON
// request, named by its `do`; a binary message steps open games. Each gets one answer, JSON or binary.
import { referenceFrame, runReference } from "../checks/baseline.js";
import { compare } from "../checks/fidelity.js";
import { demonstrate, demonstrateOn } from "./demonstrate.js";
import { explain } from "./explain.js";
import { film, loadFilm } from "./film.js";
import { giveInputs, playOwnInputs } from "./own_inputs.js";
import { play, playOn } from "./rollout.js";
import * as slots from "./slots.js";
import { openSocket } from "./socket.js";

const REQUESTS = {
  compare,
  play,
  play_on: playOn,
  play_own_inputs: playOwnInputs,
  give_inputs: giveInputs,
  demonstrate,
  demonstrate_on: demonstrateOn,
  open_games: slots.open,
  report_games: slots.report,
  run_games: slots.run,
  save_games: slots.save,
  restore_games: slots.load,
  game_outcomes: slots.outcomes,
  photograph_games: slots.photograph,
  explain,
  load_film: loadFilm,
  film,
  run_reference: runReference,
};

function answer(message) {
  try {
    const request = typeof message === "string" ? JSON.parse(message) : null;
    const reply = request === null ? slots.step(message) : REQUESTS[request.do](request);
    return reply instanceof Uint8Array ? reply : JSON.stringify(reply ?? {});
  } catch (error) {
    return JSON.stringify({ error: String(error) });
  }
}

function serve(socket) {
  socket.onmessage = ({ data }) => socket.send(answer(data));
}

/** The same conversation through WebDriver, which carries only text: bytes travel as [base64]. */
function answerText(message) {
  const reply = answer(typeof message === "string" ? message : Uint8Array.fromBase64(message[0]).buffer);
  return typeof reply === "string" ? reply : [reply.toBase64()];
}

Object.assign(window.dinolab, { openSocket, serve, answerText, referenceFrame });
