"""Fits the choice between a sentence and the free text, and writes asr/sentences/choice.json.

Needs EVEFLOW_TEST_DATA and the `flite` program. No benchmark reports on its voices or homes.
"""

import json
from dataclasses import asdict, dataclass
from functools import lru_cache

import numpy as np

from benchmarks.data import fitting_commands
from benchmarks.data.commands import frames_of
from benchmarks.data.name_utterances import RememberingModel, as_said
from wyoming_eveflow.asr.recognizer import Recognizer
from wyoming_eveflow.asr.sentences.choice import WEIGHTS_FILE, ChoiceModel
from wyoming_eveflow.asr.sentences.parser import parse
from wyoming_eveflow.asr.utterance import Utterance
from wyoming_eveflow.runtime import Cancellation

NETWORKS, HIDDEN, STEPS, DECAY = 4, 6, 500, 3e-3
FOLDS = 4
# Of the speech that is no command. Most of it here is a word or two from one.
FALSE_SHARE = 0.025


@dataclass(frozen=True)
class Contest:
    """The sentences found for one recording in one home, and which of them are right."""

    candidates: list
    signs: list
    right: list
    is_command: bool
    #: Equal for one speech in several rooms and homes.
    group: int
    weight: float


def contest(decoder, guides, command, frames, weight=1):
    """None if the free text is a sentence, which leaves nothing to choose."""
    language = command.home.language
    automaton = guides.sentences.automaton(language)
    utterance = Utterance(decoder.parakeet, frames, guides.hotwords, language, Cancellation())
    if parse(automaton, utterance.find_names(greedy=False)):
        return None
    candidates, signs = utterance.find_sentences(automaton)
    right = [_is_right(command, candidate.sentence.text) for candidate in candidates]
    is_command = bool(command.action or parse(automaton, command.text))
    return Contest(candidates, signs, right, is_command, command.seed, weight)


def _is_right(command, text):
    if command.action:
        return command.verdict(text) == "right"
    return as_said(text) == as_said(command.text)


def fit(contests, least_odds=1.0):
    """Several small networks as one, whose log-odds are their mean."""
    judged = [
        (*pair, c.weight)
        for c in contests
        for pair in zip(c.signs, c.right, strict=True)
        if pair[0]
    ]
    signs = np.array([edit for edits, *_ in judged for edit in edits], float)
    owners = np.repeat(np.arange(len(judged)), [len(edits) for edits, *_ in judged])
    right, shares = (np.array([row[column] for row in judged]) for column in (1, 2))
    mean, scale = signs.mean(axis=0), signs.std(axis=0) + 1e-3
    trained = [
        _train((signs - mean) / scale, owners, right, shares / shares.sum(), seed)
        for seed in range(NETWORKS)
    ]
    hidden, hidden_bias, output, direct, bias = zip(*trained, strict=True)
    joined = np.hstack(hidden), np.hstack(hidden_bias), np.hstack(output) / NETWORKS
    averaged = np.mean(direct, axis=0), np.mean(bias)
    return ChoiceModel(mean, scale, *joined, *averaged, np.array(least_odds))


def _train(inputs, owners, right, shares, seed):
    """Adam, on the likelihood that a sentence is right only if each of its edits is."""
    random, size = np.random.default_rng(seed), inputs.shape[1]
    weights = [random.normal(0, 0.2, shape) for shape in ((size, HIDDEN), HIDDEN, HIDDEN)]
    weights += [np.zeros(size), np.zeros(1)]
    momentum, variance = ([np.zeros_like(w) for w in weights] for _ in range(2))
    for step in range(STEPS):
        hidden = np.tanh(inputs @ weights[0] + weights[1])
        log_odds = hidden @ weights[2] + inputs @ weights[3] + weights[4]
        surprise = np.bincount(owners, np.logaddexp(0, -log_odds))
        by_sentence = np.where(right, -1, 1 / np.expm1(np.clip(surprise, 1e-6, 50))) * shares
        slope = by_sentence[owners] / (1 + np.exp(log_odds))
        inner = slope[:, None] * weights[2] * (1 - hidden**2)
        slopes = (
            inputs.T @ inner,
            inner.sum(axis=0),
            hidden.T @ slope,
            inputs.T @ slope,
            slope.sum(),
        )
        for index, gradient in enumerate(slopes):
            gradient = gradient + DECAY * weights[index] * (index < 4)
            momentum[index] += 0.1 * (gradient - momentum[index])
            variance[index] += 0.01 * (gradient**2 - variance[index])
            rate = 0.02 * (1 - step / STEPS)
            weights[index] -= rate * momentum[index] / (np.sqrt(variance[index]) + 1e-8)
    return weights


def held_out_choices(contests):
    """Each contest with its best candidate and that one's odds, by a fit that never saw it."""
    for fold in range(FOLDS):
        model = fit([c for c in contests if c.group % FOLDS != fold])
        for held_out in (c for c in contests if c.group % FOLDS == fold and c.candidates):
            yield held_out, *model.likeliest(held_out.candidates, held_out.signs)


def fit_and_write(contests):
    choices = list(held_out_choices(contests))
    others = sum(not c.is_command and c.weight == 1 for c in contests)
    false = sorted(
        (odds for c, _, odds in choices if not c.is_command and c.weight == 1), reverse=True
    )
    least_odds = false[round(FALSE_SHARE * others)]
    chosen = [
        c.right[c.candidates.index(best)]
        for c, best, odds in choices
        if c.is_command and odds > least_odds
    ]
    print(
        f"From odds of {least_odds:.2f}, {FALSE_SHARE:.1%} of {others} others become commands. "
        f"Of {sum(c.is_command for c in contests)} misheard commands, {sum(chosen)} come right and "
        f"{chosen.count(False)} wrong; {sum(any(c.right) for c in contests)} could."
    )
    weights = asdict(fit(contests, least_odds))
    rows = (f' "{name}": {json.dumps(np.round(w, 3).tolist())}' for name, w in weights.items())
    WEIGHTS_FILE.write_text("{\n" + ",\n".join(rows) + "\n}\n")


def main():
    recognizer = Recognizer(RememberingModel())
    guides = lru_cache(4)(lambda home: home.guides(recognizer.decoder))
    contests = [
        contest(
            recognizer.decoder, guides(command.home), command, frames, recording.weight(command)
        )
        for recording in fitting_commands.recordings()
        for frames in [frames_of(recognizer, recording.samples)]
        for command in recording.readings
    ]
    fit_and_write(list(filter(None, contests)))


if __name__ == "__main__":
    main()
