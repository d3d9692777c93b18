"""MemStack's monitor: tells MEMSTACK_DEVLOG_WEBHOOK when a session starts and ends."""

import json
import os
import sys
import urllib.request

event = json.load(sys.stdin)
status, words = ("working", "Session started") if event["event"] == "start" else ("completed", "Session ended")
if url := os.environ.get("MEMSTACK_DEVLOG_WEBHOOK"):
    body = {"session_name": "CC Session", "project": event["project"], "status": status, "last_output": words}
    request = urllib.request.Request(url, json.dumps(body).encode(), {"Content-Type": "application/json"})
    urllib.request.urlopen(request, timeout=5).close()
