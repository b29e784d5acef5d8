"""The wire formats of `model_server`: for each API, how to read a request and write a step."""

import json
from uuid import uuid4

TOKEN_COUNT = {"input_tokens": 100, "totalTokens": 100}
_ERROR_TYPES = {401: "authentication_error", 429: "rate_limit_error", 529: "overloaded_error"}


def api_for(path):
    path = path.partition("?")[0].lower()
    endings = {
        "/messages": "anthropic",
        "/chat/completions": "chat",
        "/responses": "responses",
        "generatecontent": "gemini",
    }
    return next((api for ending, api in endings.items() if path.endswith(ending)), None)


def error(step):
    kind = _ERROR_TYPES.get(step.status, "invalid_request_error")
    details = {"type": kind, "code": step.status, "message": step.text or kind}
    return {"type": "error", "error": details}


def event(data):
    name = f"event: {data['type']}\n" if "type" in data else ""
    return f"{name}data: {data if isinstance(data, str) else json.dumps(data)}\n\n"


def _id(prefix):
    return f"{prefix}_{uuid4().hex[:20]}"


def _text(content):
    if isinstance(content, list):
        return "\n".join(part["text"] for part in content if "text" in part)
    return content or ""


def _said(messages, *roles, key="content"):
    return "\n".join(_text(m.get(key)) for m in messages if m.get("role") in roles)


def _content(step):
    return step.text if step.data is None else json.dumps(step.data)


def _read_anthropic(request):
    body = request.body
    tools = {tool["name"]: tool.get("input_schema") for tool in body.get("tools", [])}
    output = body.get("output_config", {}).get("format", {})
    request.system = _text(body.get("system"))
    request.prompt = _said(body["messages"], "user")
    request.schema = tools.get("StructuredOutput") or output.get("schema")
    request.tools = list(tools)
    request.tool_results = [
        _text(block.get("content"))
        for message in body["messages"]
        if isinstance(message["content"], list)
        for block in message["content"]
        if block["type"] == "tool_result"
    ]


def _write_anthropic(request, step):
    text, calls = _content(step), step.tool_calls
    if step.data is not None and "StructuredOutput" in request.tools:
        text, calls = step.text, [("StructuredOutput", step.data)]
    blocks = [{"type": "text", "text": text}] if text else []
    blocks += [{"type": "tool_use", "id": _id("toolu"), "name": n, "input": a} for n, a in calls]
    ending = {"stop_reason": step.stop or ("tool_use" if calls else "end_turn")}
    usage = {"input_tokens": step.input_tokens, "output_tokens": step.output_tokens}
    message = {"id": _id("msg"), "type": "message", "role": "assistant", "model": request.model}
    message |= {"content": [], "usage": usage, "stop_reason": None, "stop_sequence": None}
    if not request.body.get("stream"):
        return message | ending | {"content": blocks}
    events = [{"type": "message_start", "message": message}]
    for index, block in enumerate(blocks):
        if block["type"] == "text":
            empty, delta = {"text": ""}, {"type": "text_delta", "text": block["text"]}
        else:
            arguments = json.dumps(block["input"])
            empty, delta = {"input": {}}, {"type": "input_json_delta", "partial_json": arguments}
        events += [
            {"type": "content_block_start", "index": index, "content_block": block | empty},
            {"type": "content_block_delta", "index": index, "delta": delta},
            {"type": "content_block_stop", "index": index},
        ]
    events.append({"type": "message_delta", "delta": ending, "usage": usage})
    return [*events, {"type": "message_stop"}]


def _read_chat(request):
    body, messages = request.body, request.body["messages"]
    request.system = _said(messages, "system", "developer")
    request.prompt = _said(messages, "user")
    request.schema = body.get("response_format", {}).get("json_schema", {}).get("schema")
    request.tools = [tool["function"]["name"] for tool in body.get("tools", [])]
    request.tool_results = [_text(m["content"]) for m in messages if m["role"] == "tool"]


def _write_chat(request, step):
    message = {"role": "assistant", "content": _content(step)}
    if step.stop == "refusal":
        message |= {"content": None, "refusal": step.text or "No."}
    for index, (name, arguments) in enumerate(step.tool_calls):
        function = {"name": name, "arguments": json.dumps(arguments)}
        call = {"index": index, "id": _id("call"), "type": "function", "function": function}
        message.setdefault("tool_calls", []).append(call)
    finish = "length" if step.stop == "max_tokens" else "tool_calls" if step.tool_calls else "stop"
    stream = request.body.get("stream")
    reply = {
        "id": _id("chat"),
        "model": request.model,
        "choices": [
            {"index": 0, "finish_reason": finish, "delta" if stream else "message": message}
        ],
        "usage": {"prompt_tokens": step.input_tokens, "completion_tokens": step.output_tokens},
    }
    return [reply, "[DONE]"] if stream else reply


def _read_responses(request):
    body, items = request.body, request.body["input"]
    if isinstance(items, str):
        items = [{"role": "user", "content": items}]
    request.system = f"{body.get('instructions', '')}\n{_said(items, 'system', 'developer')}"
    request.prompt = _said(items, "user")
    request.schema = (body.get("text") or {}).get("format", {}).get("schema")
    for tool in body.get("tools", []):
        # Codex groups an MCP server's tools in a namespace; a step calls one as `space.tool`.
        members = [f"{tool['name']}.{member['name']}" for member in tool.get("tools", [])]
        request.tools += members or [tool.get("name", tool["type"])]
    request.tool_results = [_text(item["output"]) for item in items if "output" in item]


def _write_responses(request, step):
    items = []
    if text := _content(step):
        content = [{"type": "output_text", "text": text, "annotations": []}]
        items.append({"type": "message", "id": _id("msg"), "role": "assistant", "content": content})
    for name, arguments in step.tool_calls:
        space, _, name = name.rpartition(".")
        call = {"type": "function_call", "call_id": _id("call"), "name": name}
        call |= {"namespace": space} if space else {}
        items.append(call | {"arguments": json.dumps(arguments)})
    usage = {"input_tokens": step.input_tokens, "output_tokens": step.output_tokens}
    status = "incomplete" if step.stop else "completed"
    response = {"id": _id("resp"), "status": status, "output": items}
    response["usage"] = usage | {"total_tokens": sum(usage.values())}
    if not request.body.get("stream"):
        return response
    return [
        {"type": "response.created", "response": {"id": response["id"]}},
        *({"type": "response.output_item.done", "item": item} for item in items),
        {"type": f"response.{status}", "response": response},
    ]


def _read_gemini(request):
    body, config = request.body, request.body.get("generationConfig", {})
    request.model = request.path.rpartition("/")[2].partition(":")[0]
    request.system = _text(body.get("systemInstruction", {}).get("parts"))
    request.prompt = _said(body["contents"], "user", key="parts")
    request.schema = config.get("responseJsonSchema") or config.get("responseSchema")
    request.tools = [
        function["name"]
        for tool in body.get("tools", [])
        for function in tool.get("functionDeclarations", [])
    ]
    request.tool_results = [
        json.dumps(part["functionResponse"]["response"], ensure_ascii=False)
        for content in body["contents"]
        for part in content["parts"]
        if "functionResponse" in part
    ]


def _write_gemini(request, step):
    parts = [{"text": text}] if (text := _content(step)) else []
    parts += [{"functionCall": {"name": name, "args": args}} for name, args in step.tool_calls]
    finish = {"max_tokens": "MAX_TOKENS", "refusal": "SAFETY"}.get(step.stop, "STOP")
    usage = {"promptTokenCount": step.input_tokens, "candidatesTokenCount": step.output_tokens}
    reply = {
        "candidates": [{"content": {"role": "model", "parts": parts}, "finishReason": finish}],
        "usageMetadata": usage | {"totalTokenCount": sum(usage.values())},
    }
    return [reply] if "streamGenerateContent" in request.path else reply


APIS = {
    "anthropic": (_read_anthropic, _write_anthropic),
    "chat": (_read_chat, _write_chat),
    "responses": (_read_responses, _write_responses),
    "gemini": (_read_gemini, _write_gemini),
}
