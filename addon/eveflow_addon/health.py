"""The image's health check: does the server answer `describe`?"""

import asyncio
import os
import sys

from wyoming.client import AsyncClient
from wyoming.info import Describe, Info

TIMEOUT_SECONDS = 15


async def _describe(uri: str) -> bool:
    async with asyncio.timeout(TIMEOUT_SECONDS), AsyncClient.from_uri(uri) as client:
        await client.write_event(Describe().event())
        answer = await client.read_event()
    return answer is not None and Info.is_type(answer.type)


def is_serving(uri: str) -> bool:
    try:
        return asyncio.run(_describe(uri))
    except OSError:
        return False


if __name__ == "__main__":
    sys.exit(0 if is_serving(os.environ["EVEFLOW_URI"]) else "The server does not answer.")
