"""Users' agents at work for the python driver. They are shown only observations that really occur, each once."""

from collections.abc import Sequence

import numpy as np

from dinolab.constants import DUCK, IDLE
from dinolab.user_agents.agent import Agent, Array, Decide, Predictor, as_action, note_place
from dinolab.user_agents.frame_stack import FrameStack

# An action of one of these types that equals the last needs no further check.
_WHOLE = {int, bool, np.int64, np.int32, np.bool_}


class EpisodeActor:
    """A function for each episode, called on one observation at a time."""

    def __init__(self, agent: Agent, courses: Sequence[int]) -> None:
        self._agent = agent
        self._courses = courses
        self._episodes: list[Decide | None] = [None] * len(courses)
        self._decisions = [0] * len(courses)

    def _where(self, game: int, step: int) -> str:
        frame = (self._decisions[game] + step) * self._agent.game.decision_interval
        return f"on course {self._courses[game]} at frame {frame}"

    def follow(self, windows: Array, running: Array, games: Array, held: Array) -> Array:
        actions = np.repeat(held[:, None], running.shape[1], axis=1)
        rows = zip(games.tolist(), held.tolist(), running.sum(axis=1).tolist(), strict=True)
        for row, (game, before, length) in enumerate(rows):
            step = 0
            try:
                if (decide := self._episodes[game]) is None:
                    decide = self._episodes[game] = self._agent.new_episode()
                for step, observation in enumerate(windows[row, :length]):
                    action = decide(observation)
                    if action is before or (type(action) in _WHOLE and action == before):
                        continue
                    if (action := as_action(action, self._where(game, step))) != before:
                        actions[row, step] = action
                        self.changed(self._decisions[game] + step, action)
                        break
            except Exception as error:
                note_place(error, self._where(game, step))
                raise
            self._decisions[game] += step + 1
        return actions

    def changed(self, decision: int, action: int) -> None:
        """An episode's action has changed."""


class RecordingActor(EpisodeActor):
    """Plays one course, and notes what the page needs in order to play it again."""

    def __init__(self, agent: Agent, course: int) -> None:
        super().__init__(agent, [course])
        self.changes: list[tuple[int, int]] = []

    def changed(self, decision: int, action: int) -> None:
        self.changes.append((decision, action))


class BatchActor:
    """Calls `predict` once a decision, on all the games that are still running. Its windows hold one decision."""

    def __init__(self, agent: Agent, courses: Sequence[int]) -> None:
        self._agent = agent
        self._courses = courses
        self._predict = Predictor(agent.source)
        self._games = np.arange(len(courses))
        self._stack: FrameStack | None = None
        self._decisions = 0

    def _where(self, games: Array) -> str:
        others = f" or one of {len(games) - 1} others" if len(games) > 1 else ""
        frame = self._decisions * self._agent.game.decision_interval
        return f"on course {self._courses[games[0]]}{others} at frame {frame}"

    def _stacked(self, observations: Array, games: Array) -> Array:
        if not (depth := self._agent.settings.frame_stack):
            return observations
        self._stack = self._stack or FrameStack(depth, observations)
        if len(games) < len(self._games):
            self._stack.keep(np.isin(self._games, games))
            self._games = games
        return self._stack.push(observations)

    def _decide(self, observations: Array, games: Array) -> Array:
        if self._predict.state is None:
            return self._predict(observations)
        # Only the model knows how its state is laid out, so its batch must keep its size.
        whole = np.zeros((len(self._courses), *observations.shape[1:]), observations.dtype)
        whole[games] = observations
        return self._predict(whole)[games]

    def follow(self, windows: Array, running: Array, games: Array, held: Array) -> Array:
        try:
            actions = self._decide(self._stacked(windows[:, 0], games), games)
        except Exception as error:
            note_place(error, self._where(games))
            raise
        if actions.dtype.kind not in "biu" or actions.min() < IDLE or actions.max() > DUCK:
            actions = np.array([as_action(each, self._where(games[row, None])) for row, each in enumerate(actions)])
        self._decisions += 1
        return actions[:, None]
