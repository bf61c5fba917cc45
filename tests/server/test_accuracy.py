"""Both halves through the socket, on recordings where there are any, and else on Piper's speech."""

from harness.corpus import clips
from harness.mixing import pad
from harness.scoring import word_error_rate, words
from harness.synthesis import VOICES, speak

SENTENCES = (
    "The kitchen was warm, and the children were already asleep upstairs.",
    "Please remind me to water the garden before the sun goes down.",
    "She opened the window and listened to the rain for a long time.",
)
NAMES = ("Govee lamp", "Nanoleaf", "Roborock", "Ecobee")


def sample(items, count):
    return items[:: max(1, len(items) // count)][:count]


async def test_nine_in_ten_clips_wake_it(wake_server):
    client = await wake_server.connect()
    woke = []
    for phrase in ("alexa", "computer", "jarvis"):
        recorded = sample([clip for clip in clips("wake") if clip.text == phrase], 14)
        said = [clip.samples for clip in recorded] or [
            speak(f"{phrase.capitalize()}.", voice) for voice in VOICES
        ]
        woke += [await client.detect(pad(samples, 0.5, 1)) == [phrase] for samples in said]
    assert sum(woke) >= 0.9 * len(woke)


async def test_at_most_three_words_in_a_hundred_are_wrong(asr_server):
    client = await asr_server.connect()
    recorded = sample([clip for clip in clips("librispeech") if clip.seconds < 10], 64)
    said = [(clip.text, clip.samples) for clip in recorded] or [
        (text, speak(text, voice)) for text in SENTENCES for voice in VOICES[:2]
    ]
    texts = [await client.transcribe(samples, language="en") for _, samples in said]
    assert word_error_rate([text for text, _ in said], texts) <= 0.03


async def test_two_in_three_hard_names_come_out_right(start, tmp_path):
    recorded = [clip for clip in clips("names") if clip.row["name"]]
    listed = {clip.row["name"] for clip in recorded} or NAMES
    said = [(clip.row["name"], clip.samples) for clip in sample(recorded, 24)] or [
        (name, speak(f"Turn on the {name}.", voice)) for name in NAMES for voice in VOICES[:2]
    ]
    file = tmp_path / "hotwords.txt"
    file.write_text("\n".join(sorted(listed)), "utf-8")
    client = await (await start(only="asr", hotwords=file)).connect()
    right = [words(name) in words(await client.transcribe(s, language="en")) for name, s in said]
    assert sum(right) >= 0.65 * len(right)
