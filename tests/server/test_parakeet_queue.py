import asyncio
import threading

import pytest

from harness.serving import until
from wyoming_eveflow.server.parakeet_queue import AsrQueue, Priority


@pytest.fixture
async def queue():
    queue = AsrQueue()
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


async def test_shedding_drops_a_waiting_job_and_lets_a_running_one_end(queue):
    slow = SlowWork()
    running, waiting = (queue.submit(work, Priority.WAKE_CHECK) for work in (slow, SlowWork()))
    queue.shed(running)
    queue.shed(waiting)
    slow.release.set()
    assert await running.result == "done"
    assert waiting.result.cancelled()


async def test_a_shed_job_is_not_started_again_after_an_interruption(queue):
    slow = SlowWork()
    check = queue.submit(slow, Priority.WAKE_CHECK)
    queue.shed(check)
    await queue.submit(lambda _: None, Priority.FINISHED).result
    assert check.result.cancelled()
    assert slow.starts == 1


async def test_a_failure_reaches_its_caller_alone(queue):
    failing, sound = (queue.submit(lambda _, n=n: 1 / n, Priority.FINISHED) for n in (0, 1))
    with pytest.raises(ZeroDivisionError):
        await failing.result
    assert await sound.result == 1
