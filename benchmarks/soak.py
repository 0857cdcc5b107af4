"""64 clients on loopback, a tenth of them bad: python benchmarks/soak.py CORPUS [SECONDS]

Targets, over 10 min: no 500, no answer that belongs to another request, no growth in memory.
"""

import random
import sys
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

from common import clip_of, form, heading, post, row, serving

import artinv

CLIENTS, BAD_CLIENTS = 64, 7


def cases(corpus):
    """Requests that all differ, each with the very bytes that must answer it."""
    model, found = artinv.load(), []
    for index in range(24):
        clip = clip_of(corpus, 1 + index / 5)
        audio = clip.audio("webm" if index % 5 == 0 else "wav")
        fields = clip.fields(("audio alone", "alignment", "text")[index % 3])
        found.append((form(audio, **fields), model.analyze(audio, **fields).to_json()))
    return found


def good_client(server, rng, counts):
    connection = server.connect()
    while time.monotonic() < deadline:
        request, expected = rng.choice(known)
        status, body = post(connection, request)
        counts[
            "wrong answer" if status == 200 and body != expected else f"good client, {status}"
        ] += 1


def bad_client(server, rng, counts):
    while time.monotonic() < deadline:
        (body, headers), _ = rng.choice(known)
        connection, kind = server.connect(), rng.randrange(4)
        if kind < 2:  # hang up, partway through the upload or just after it
            sent = body[: rng.randrange(len(body))] if kind else body
            connection.request("POST", "/v1/analyze", sent, headers | {"Content-Length": len(body)})
            counts["hung up"] += 1
        else:
            damaged = bytearray(body)
            for _ in range(8):
                damaged[rng.randrange(400)] = rng.randrange(256)
            request = (damaged, headers) if kind == 2 else form(rng.randbytes(5000))
            counts[f"bad input, {post(connection, request)[0]}"] += 1
        connection.close()
        time.sleep(0.1)


seconds = float(sys.argv[2]) if len(sys.argv) > 2 else 600
known = cases(sys.argv[1])
tallies = [Counter() for _ in range(CLIENTS)]
with serving() as server, ThreadPoolExecutor(CLIENTS) as threads:
    deadline = time.monotonic() + seconds
    clients = [
        threads.submit(
            bad_client if index < BAD_CLIENTS else good_client, server, random.Random(index), tally
        )
        for index, tally in enumerate(tallies)
    ]
    heading("s", "resident MB, summed")
    for tenth in range(1, 11):
        time.sleep(seconds / 10)
        row(tenth * seconds / 10, server.megabytes())
    for client in clients:
        client.result()
total = sum(tallies, Counter())
heading("outcome", "count")
for outcome in sorted(total):
    row(outcome, total[outcome])
sys.exit(any(outcome == "wrong answer" or outcome.endswith("500") for outcome in total))
