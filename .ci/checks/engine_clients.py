"""Other people's clients and schemas, against the real binary."""

import asyncio
import json
import urllib.request
from typing import Any

import jsonschema
import mcp
import openapi_spec_validator
import typesafe_sdk as typesafe
from fake_jev import fake_jev, serving
from harness import BINARY, Machine, expect, scratch
from typesafe_sdk._schemas.models import SystemOneRequest, SystemOneResponse

REQUEST = {
    "state": {"text": "Fix a crash on an empty config", "facts": {"files": 2}},
    "questions": [
        {"id": "breaks", "type": "boolean", "text": "Does it break the API?"},
        {
            "id": "kind",
            "type": "choice",
            "text": "What is it?",
            "candidates": [{"id": "fix", "description": "mends a crash"}, {"id": "feature"}],
        },
        {
            "id": "risk",
            "type": "score",
            "text": "How risky?",
            "levels": [{"label": "low"}, {"label": "high"}],
        },
    ],
}


def fetch(url: str, body: object = None) -> Any:
    data = None if body is None else json.dumps(body).encode()
    request = urllib.request.Request(url, data, {"authorization": "Bearer sesame"})
    with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(request) as reply:
        return json.load(reply)


def check_typesafe(machine: Machine) -> None:
    with fake_jev() as vendor:
        env = {**vendor.env, "GIT_DECIDE_SERVE_TOKEN": "sesame"}
        machine.run([BINARY, "ask", "--vendor", "jev"], env=env, stdin=json.dumps(REQUEST))
        (body,) = vendor.bodies
        expect(len(SystemOneRequest.model_validate(body).questions) == 3, "a question was not sent")
        print("The TypeSafe schema accepts our request.")

        with serving(machine, "--vendor", "local,jev", env=env) as (url, _):
            SystemOneResponse.model_validate(fetch(f"{url}/v1/systemone", body))
            check_typesafe_client(url)
            check_description(url)


def check_typesafe_client(url: str) -> None:
    questions = {
        "breaks": typesafe.Noul(instructions="Does it break the API?"),
        "kind": typesafe.Choice(instructions="What is it?", criteria={"bug fix": None, "feature": "new"}),
        "risk": typesafe.Score(instructions="How risky?", criteria=["low", "medium", "high"]),
    }
    with typesafe.TypeSafeClient(api_key="sesame", base_url=url) as client:
        reply = client.system_one(state={"subject": "Fix a crash"}, questions=questions)
        models = client.models.list().models
    expect([model.name for model in models] == ["local-1", "jev-latest"], f"models: {models}")
    expect(reply.nouls["breaks"].noul == 0.9, f"noul: {reply}")
    expect(reply.choices["kind"].choice == "bug fix", f"choice: {reply}")
    expect(abs(reply.scores["risk"].score - 0.15) < 1e-9, f"score: {reply}")
    try:
        typesafe.TypeSafeClient(api_key="wrong", base_url=url).system_one(state="s", questions=questions)
        expect(False, "a wrong token was accepted")
    except typesafe.TypeSafeError as error:
        expect("token is missing or wrong" in str(error), f"the SDK cannot read our error: {error}")
    print("The TypeSafe SDK works as a client of `serve`.")


def check_description(url: str) -> None:
    description = fetch(f"{url}/openapi.json")
    openapi_spec_validator.validate(description)
    for name, value in (("Request", REQUEST), ("Response", fetch(f"{url}/v1/decide?trace=true", REQUEST))):
        schema = {"$ref": f"#/components/schemas/{name}", "components": description["components"]}
        jsonschema.validate(value, schema)
    print("The OpenAPI description is valid, and a real exchange fits it.")


async def check_mcp(machine: Machine) -> None:
    machine.git("init", "--quiet", "repo")
    repo = machine.folder / "repo"
    machine.git("commit", "--quiet", "--allow-empty", "--message", "Start", cwd=repo)
    server = mcp.StdioServerParameters(command="git", args=["decide", "mcp"], env=machine.env, cwd=repo)
    async with mcp.Client(server) as client:
        tools = {tool.name for tool in (await client.list_tools()).tools}
        expect(tools == {"ask", "cost", "explain"}, f"tools: {tools}")
        cost = await client.call_tool("cost", {})
        expect(not cost.is_error and cost.structured_content["sessions"] == [], f"cost: {cost}")
        whole = await client.call_tool("cost", {"detail": "full"})
        expect(whole.structured_content == cost.structured_content, f"in full: {whole}")
        asked = await client.call_tool("ask", {"state": "s", "question": "Which?", "options": ["x", "y"]})
        expect(asked.structured_content["outcome"] == "abstain", f"ask: {asked}")
        explained = await client.call_tool("explain", {"subject": "no-such-thing"})
        expect(explained.is_error and "hint:" in explained.content[0].text, f"explain: {explained}")
    print("The MCP SDK works as a client of `mcp`.")


if __name__ == "__main__":
    with scratch() as folder:
        check_typesafe(Machine(folder))
        asyncio.run(check_mcp(Machine(folder)))
