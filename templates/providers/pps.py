"""PPS: recall for a prompt, context and lessons for a subagent, and each turn stored.

It reads PPS_PORT, ENTITY_PATH (whose .entity_token it sends) and PPS_USER.
"""

import json
import os
import sys
import time
import urllib.request
from pathlib import Path
from typing import Any

ENTITY = Path(os.environ.get("ENTITY_PATH", "agent"))
event = json.load(sys.stdin)
answered: list[bool] = []


def post(route: str, timeout: float, **body: object) -> dict[str, Any]:
    """One route that fails must not cost the others."""
    token = ENTITY / ".entity_token"
    body["token"] = token.read_text().strip() if token.is_file() else ""
    url = f"http://127.0.0.1:{os.environ.get('PPS_PORT', '8201')}{route}"
    request = urllib.request.Request(url, json.dumps(body).encode(), {"Content-Type": "application/json"})
    try:
        reply = dict(json.load(urllib.request.build_opener(urllib.request.ProxyHandler({})).open(request, None, timeout)))
    except (OSError, ValueError):
        reply = {}
    answered.append(bool(reply))
    return reply


def store(text: str, author: str, is_agent: bool) -> None:
    if len(text) >= 10:
        where = {"channel": "terminal", "session_id": event["session_id"]}
        post("/tools/store_message", 5, content=text, author_name=author, is_lyra=is_agent, **where)


if event["event"] == "prompt" and len(event["prompt"]) >= 10:
    store(event["prompt"], os.environ.get("PPS_USER", "user"), False)
    asker = {"channel": "terminal", "consumer_key": event["session_id"], "user_timezone": time.strftime("%Z")}
    recall = post("/tools/ambient_recall", 30, context=event["prompt"], **asker)
    print(recall.get("formatted_context") or "\n".join(found["content"] for found in recall.get("results", [])))
elif event["event"] == "subagent":
    print(post("/context/agent", 5).get("compact_context", ""))
    query = f"{event['description']} {event['prompt']}"[:200]
    for lesson in post("/friction/search", 3, query=query, limit=3, min_severity="medium").get("results", []):
        print(f"- [{lesson['severity'].upper()}] {lesson['lesson']}")
elif event["event"] == "turn":
    store(event["reply"], ENTITY.name, True)
sys.exit(1 if answered and not any(answered) else 0)
