import pytest
from wyoming.user_event import UserEvent


class Watcher:
    """A control connection that follows the list and its lesson, as the integration does."""

    def __init__(self, client):
        self.client, self.items, self.lesson = client, {}, None

    async def ask(self, request, **fields):
        await self.client.send(UserEvent(f"eveflow.{request}", {"id": 1, **fields}))
        while (message := await self._next())[0] != "eveflow.result":
            pass
        if "lesson" in message[1]:
            self.lesson = message[1]
        return message[1]

    async def ask_lesson(self, action, **fields):
        return await self.ask(f"lesson-{action}", lesson=self.lesson["lesson"], **fields)

    async def listed(self):
        """Everything that the server has sent by now."""
        await self.ask("audio", item="none")
        return [*self.items.values()]

    async def until(self, condition):
        while not condition():
            await self._next()

    async def _next(self):
        event = await self.client.receive()
        name, data = event.data["name"], event.data["data"]
        if name == "eveflow.history":
            self.items |= {item["id"]: item for item in data["changed"]}
            self.items = {k: item for k, item in self.items.items() if k not in data["removed"]}
        elif name == "eveflow.lesson":
            self.lesson = data
        return name, data


@pytest.fixture
def watch():
    async def watch(server, audio=False):
        watcher = Watcher(await server.control())
        await watcher.ask("watch", list=True, audio=audio)
        return watcher

    return watch
