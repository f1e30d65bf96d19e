"""Records what Pulumi's Python SDK receives from a stack reference.

    python record.py testdata/python.jsonl

It runs wherever `import pulumi` works, and needs no engine. It keeps the payloads of the
file, and writes the SDK's version and its answers anew. To draw new payloads
first, run `go test . -run Python -python PYTHON`.
"""

import asyncio
import json
import platform
import sys
from typing import Any

import pulumi
from google.protobuf import json_format, struct_pb2
from pulumi._version import version
from pulumi.runtime import mocks
from pulumi.runtime.proto import resource_pb2
from pulumi.runtime.stack import wait_for_rpcs


class NoMocks(mocks.Mocks):
    def call(self, args: mocks.MockCallArgs) -> tuple[dict[str, Any], None]:
        return {}, None

    def new_resource(self, args: mocks.MockResourceArgs) -> tuple[str, dict[str, Any]]:
        return "id", {}


class Monitor(mocks.MockMonitor):
    """Hands over a Struct as it is. The SDK's own mock would serialize it again."""

    def __init__(self, payload: dict[str, Any]) -> None:
        super().__init__(NoMocks())
        self.payload = json_format.ParseDict(payload, struct_pb2.Struct())

    def ReadResource(self, request: resource_pb2.ReadResourceRequest) -> resource_pb2.ReadResourceResponse:
        urn = self.make_urn("", request.type, request.name)
        return resource_pb2.ReadResourceResponse(urn=urn, properties=self.payload)


def picture(value: Any) -> Any:
    """Returns a value as JSON, with {"$": kind} for what JSON cannot say."""
    if isinstance(value, dict):
        return {key: picture(value[key]) for key in sorted(value)}
    if isinstance(value, list):
        return [picture(item) for item in value]
    for kind in (pulumi.Asset, pulumi.Archive, pulumi.Resource):
        if isinstance(value, kind):
            return {"$": kind.__name__.lower()}
    return value


async def answer(payload: dict[str, Any], names: list[str], preview: bool) -> dict[str, Any]:
    # A failure is recorded below, and need not be logged by each task that it ends.
    asyncio.get_running_loop().set_exception_handler(lambda *_: None)
    mocks.set_mocks(NoMocks(), preview=preview, monitor=Monitor(payload))
    reference = pulumi.StackReference("producer")
    await reference.urn.future()
    try:
        # When the SDK cannot read the payload, its outputs never settle, and this ends the program.
        await wait_for_rpcs(await_all_outstanding_tasks=False)
    except Exception as error:
        return {"error": f"{type(error).__name__}: {error}"}
    return {"outputs": {name: await asyncio.wait_for(arrival(reference.get_output(name)), 30) for name in names}}


async def arrival(output: pulumi.Output[Any]) -> dict[str, Any]:
    value = picture(await output.future()) if await output.is_known() else {"$": "unknown"}
    return {"secret": await output.is_secret(), "value": value}


def main(path: str) -> None:
    with open(path, encoding="utf-8") as file:
        _, *cases = map(json.loads, file)
    for case in cases:
        for phase in ("update", "preview"):
            case[phase] = asyncio.run(answer(case["payload"], case["names"], phase == "preview"))
    with open(path, "w", encoding="utf-8", newline="\n") as file:
        for line in [{"sdk": str(version), "python": platform.python_version()}, *cases]:
            print(json.dumps(line, separators=(",", ":"), ensure_ascii=False), file=file)


if __name__ == "__main__":
    main(sys.argv[1])
