"""TokenStack: says whether the compression proxy at TOKENSTACK_PORT answers. It starts nothing."""

import os
import urllib.request

address = f"127.0.0.1:{os.environ.get('TOKENSTACK_PORT', '8787')}"
try:
    urllib.request.build_opener(urllib.request.ProxyHandler({})).open(f"http://{address}/health", None, 2).close()
    print(f"The compression proxy at {address} is up.")
except OSError:
    print(f"The compression proxy at {address} is down.")
