import asyncio
import threading
import time

import pytest

from harness.serving import until
from wyoming_eveflow.audio import SAMPLE_RATE
from wyoming_eveflow.server import parakeet_queue
from wyoming_eveflow.server.parakeet_queue import (
    Priority,
    TranscriptionQueue,
    Turns,
    WakeCheckQueue,
)


@pytest.fixture
async def checks():
    checks = WakeCheckQueue()
    yield checks
    checks.close()


@pytest.fixture
async def queue(checks):
    queue = TranscriptionQueue(checks)
    yield queue
    queue.close()


class SlowWork:
    def __init__(self):
        self.starts = 0
        self.release = threading.Event()

    def __call__(self, cancellation):
        self.starts += 1
        while not self.release.wait(0.001):
            cancellation.check()
        return "done"


async def test_work_goes_by_priority_and_then_by_age(queue):
    order, slow = [], SlowWork()
    queue.submit(slow, Priority.FINISHED)
    submitted = [(priority, n) for n in range(2) for priority in reversed(Priority)]
    jobs = [queue.submit(lambda _, key=key: order.append(key), key[0]) for key in submitted]
    slow.release.set()
    await asyncio.gather(*(job.result for job in jobs))
    assert order == sorted(submitted)


async def test_a_busy_house_cannot_interrupt_one_job_forever(queue):
    slow = SlowWork()
    job = queue.submit(slow, Priority.DICTATION)
    for starts in (1, 2):
        await until(lambda starts=starts: slow.starts == starts)
        await queue.submit(lambda _: None, Priority.FINISHED).result
    await until(lambda: slow.starts == 3)
    last = queue.submit(lambda _: None, Priority.FINISHED)
    await asyncio.sleep(0.02)
    slow.release.set()
    await last.result
    assert (await job.result, slow.starts) == ("done", 3)


async def test_a_command_overtakes_long_speech(queue):
    order, slow = [], SlowWork()
    queue.submit(slow, Priority.FINISHED)
    jobs = [
        queue.submit(lambda _, s=seconds: order.append(s), Priority.FINISHED, seconds * SAMPLE_RATE)
        for seconds in (24, 2)
    ]
    slow.release.set()
    await asyncio.gather(*(job.result for job in jobs))
    assert order == [2, 24]


async def test_a_waiting_check_is_shed_and_a_running_one_ends(checks):
    slow, start_by = SlowWork(), time.monotonic() + 0.5
    running = asyncio.create_task(checks.run(slow, Turns(), start_by))
    await until(lambda: slow.starts)
    assert await checks.run(SlowWork(), Turns(), start_by) is None
    slow.release.set()
    assert await running == "done"


async def test_a_quiet_room_goes_first_and_then_the_one_served_longest_ago(checks):
    order, now = [], time.monotonic()
    rooms = {
        "just served": Turns(now, now),
        "never served": Turns(now),
        "quiet": Turns(now - 60, now - 60),
    }
    checks.pause(0.01)
    await asyncio.gather(
        *(checks.run(lambda _, r=room: order.append(r), rooms[room], None) for room in rooms)
    )
    assert order == ["quiet", "never served", "just served"]
    assert all(turns.served_at > now for turns in rooms.values())


async def test_a_command_has_a_head_start_on_checks(queue, checks, monkeypatch):
    monkeypatch.setattr(parakeet_queue, "_HEAD_START_SECONDS", 1000)
    command = SlowWork()
    queue.submit(command, Priority.FINISHED)
    check = asyncio.create_task(checks.run(lambda _: command.release.is_set(), Turns(), None))
    await asyncio.sleep(0.02)
    command.release.set()
    assert await asyncio.wait_for(check, 60)


async def test_a_failure_reaches_its_caller_alone(queue):
    failing, sound = (queue.submit(lambda _, n=n: 1 / n, Priority.FINISHED) for n in (0, 1))
    with pytest.raises(ZeroDivisionError):
        await failing.result
    assert await sound.result == 1
