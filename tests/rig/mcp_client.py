"""Usage: mcp_client.py PROGRAM MODE. Cures the stack `dev` through the official client, which checks schemas."""

import asyncio
import os
import sys

from mcp import Client, StdioServerParameters, types

questions: list[str] = []
progress: list[str | None] = []


async def answer(_context: object, question: types.ElicitRequestParams) -> types.ElicitResult:
    questions.append(question.message)
    if len(questions) == 1:
        return types.ElicitResult(action="decline")
    return types.ElicitResult(action="accept", content={"write": True})


async def note_progress(_done: float, _total: float | None, message: str | None) -> None:
    progress.append(message)


async def main(program: str, mode: str) -> None:
    server = StdioServerParameters(command=program, args=["mcp"], env=dict(os.environ))
    async with Client(server, mode=mode, elicitation_callback=answer) as client:

        async def call(tool: str, **arguments: object) -> dict:
            result = await client.call_tool(tool, arguments, progress_callback=note_progress)
            assert not result.is_error, result.content
            return result.structured_content

        seen = await call("evidence", stack="dev", run_preview=True, ask=True)
        cure = next(cure for finding in seen["findings"] for cure in finding["cures"] if not cure["needs"])
        await call("show", stack="dev", name=seen["evidence"]["resources"][0]["urn"], ask=True)
        assert (await call("log", stack="dev"))["updates"]
        assert not (await call("gate", stack="dev"))["gate"]["passed"]

        tried = await call("try_edit", args=cure["args"], rehearse=True)
        assert tried["rehearsal"]["cured"], tried
        assert (await client.call_tool("write", {"plan": tried["plan"]})).is_error
        written = await call("write", plan=tried["plan"])
        assert written["changes"] == tried["changes"]
        back = await call("undo", stack="dev")
        assert (await call("undo", plan=back["plan"]))["written"]
        print(f"{client.protocol_version}: {len(questions)} questions; {progress}")


asyncio.run(main(*sys.argv[1:]))
