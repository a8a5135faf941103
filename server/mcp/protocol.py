"""The MCP server: it lists the tools, checks their arguments, and reports bad ones as errors."""

import asyncio
import json
import logging
import re
from collections.abc import Callable
from typing import Any
from weakref import WeakValueDictionary

from jsonschema import Draft202012Validator
from jsonschema.exceptions import best_match
from mcp import types
from mcp.server.context import ServerRequestContext
from mcp.server.lowlevel import Server

from gpdial import __version__
from gpdial.server.refusal import STORE_IS_DOWN, Refusal
from gpdial.server.service import Service
from gpdial.support.errors import InputError, Unavailable, nearest

from .tools import DIALOGUE_ID, Arguments, DomainTools
from .wishes import object_of

INSTRUCTIONS = (
    "These tools search a table for a user. Pass on each wish as it is said, ask the question "
    "that comes back, and tell only what the rows say. When the user is done, report the outcome."
)
OUTCOME = "report_outcome"
_OUTCOME = (
    "End the dialogue, and say whether the user got what they came for. The policy learns from it.",
    object_of(
        {"dialogue_id": DIALOGUE_ID, "success": {"type": "boolean"}}, "dialogue_id", "success"
    ),
)

log = logging.getLogger(__name__)


class Toolbox:
    """The tools of one edition of the bot."""

    def __init__(self, service: Service) -> None:
        self.edition, pipelines = service.edition, service.bot.pipelines
        self.listed = [_listed(OUTCOME, *_OUTCOME)]
        self.validators = {OUTCOME: Draft202012Validator(_OUTCOME[1])}
        self.methods: dict[str, tuple[DomainTools, str]] = {}
        for domain, pipeline in pipelines.items():
            tools = DomainTools(service, pipeline)
            ending = "_" + re.sub(r"\W", "_", domain, flags=re.ASCII) if len(pipelines) > 1 else ""
            lenient = tools.schemas(listing=False)
            for method, (about, schema) in tools.schemas().items():
                name = method + ending
                self.listed.insert(-1, _listed(name, about, schema, method))
                self.validators[name] = Draft202012Validator(lenient[method][1])
                self.methods[name] = tools, method

    def check(self, name: str, arguments: Arguments) -> None:
        if name not in self.validators:
            raise InputError(f"There is no tool {name:.80}. {nearest(name, self.validators)}")
        if error := best_match(self.validators[name].iter_errors(arguments)):
            keys = error.schema["properties"] if error.validator == "additionalProperties" else ()
            known = f" It takes: {', '.join(keys)}." if keys else ""
            raise InputError(f"{error.json_path}: {error.message:.300}.{known}")


def make_server(service: Service, visitor_of: Callable[[Any], str | None]) -> Server[Any]:
    """`visitor_of` takes the HTTP request, if there is one."""
    toolbox = Toolbox(service)
    calling: WeakValueDictionary[str, asyncio.Lock] = WeakValueDictionary()

    def current() -> Toolbox:
        nonlocal toolbox
        if toolbox.edition is not service.edition:
            toolbox = Toolbox(service)
        return toolbox

    async def call(name: str, arguments: Arguments, request: Any) -> dict[str, Any]:
        (own := current()).check(name, arguments)
        if name == OUTCOME:
            ended = await service.end(arguments["dialogue_id"], arguments["success"], None)
            return {"dialogue_id": arguments["dialogue_id"], "reward": json.loads(ended)["reward"]}
        tools, method = own.methods[name]
        if method == "look_up":
            return tools.look_up(arguments)
        if not (dialogue_id := arguments.get("dialogue_id")):
            tools.wishes.act(arguments)  # so that a mistake leaves no dialogue open
            opened = await service.start(None, request and visitor_of(request), None, False)
            dialogue_id = json.loads(opened)["id"]
        # Agents call tools in parallel, and a call may take several turns.
        async with calling.setdefault(dialogue_id, asyncio.Lock()):
            return await (tools.book if method == "book" else tools.search)(arguments, dialogue_id)

    async def list_tools(context: ServerRequestContext[Any], _: Any) -> types.ListToolsResult:
        return types.ListToolsResult(tools=current().listed)

    async def call_tool(
        context: ServerRequestContext[Any], asked: types.CallToolRequestParams
    ) -> types.CallToolResult:
        given = _without_nulls(asked.arguments or {})
        try:
            result = await call(asked.name, given, context.request)
        except Unavailable as error:
            log.error("%s", error)
            return types.CallToolResult(content=[_text(STORE_IS_DOWN)], is_error=True)
        except (InputError, Refusal) as error:
            return types.CallToolResult(content=[_text(str(error))], is_error=True)
        text = json.dumps(result, ensure_ascii=False)
        return types.CallToolResult(content=[_text(text)], structured_content=result)

    return Server(
        "gpdial",
        version=__version__,
        instructions=INSTRUCTIONS,
        on_list_tools=list_tools,
        on_call_tool=call_tool,
    )


def _listed(name: str, about: str, schema: dict[str, Any], method: str = "") -> types.Tool:
    hints = types.ToolAnnotations(
        read_only_hint=method == "look_up", destructive_hint=method == "book"
    )
    return types.Tool(name=name, description=about, input_schema=schema, annotations=hints)


def _without_nulls(given: Any) -> Any:
    """Models in strict mode must fill in every key, and write null for those they mean to omit."""
    if not isinstance(given, dict):
        return given
    return {key: _without_nulls(value) for key, value in given.items() if value is not None}


def _text(text: str) -> types.TextContent:
    return types.TextContent(type="text", text=text)
