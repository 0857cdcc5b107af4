"""Start-up, memory, throughput and live streams: python benchmarks/load.py CORPUS

Targets: ready in 3 s and 300 MB; two cores 1.7 times one; 30 live streams on one core, at most
200 ms behind; flat memory over an hour of stream; short requests not held up by a long one.
"""

import asyncio
import json
import os
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from functools import partial

from common import RATE, clip_of, form, heading, post, row, serving, timings

# isort: split
import numpy as np
from scipy.signal import resample_poly
from websockets.asyncio.client import connect

CLIENTS, SECONDS, STREAMS = 8, 8, 30
CORES = sorted(os.sched_getaffinity(0))[:2]


def throughput(server, request):
    def client(_):
        connection, count = server.connect(), 0
        while time.monotonic() < deadline:
            count += post(connection, request)[0] == 200
        return count

    deadline = time.monotonic() + SECONDS
    with ThreadPoolExecutor(CLIENTS) as clients:
        return sum(clients.map(client, range(CLIENTS))) / SECONDS


async def live_stream(port, samples, rate, delay):
    """Sends 20 ms at a time, on the clock. Gives how late each message's oldest frame came."""
    await asyncio.sleep(delay)
    async with connect(f"ws://127.0.0.1:{port}/v1/stream?sample_rate={rate}", proxy=None) as socket:

        async def speak():
            for count, block in enumerate(samples.reshape(-1, rate // 50), start=1):
                await asyncio.sleep(began + count / 50 - time.monotonic())
                await socket.send(block.tobytes())
            await socket.send("end")

        began, speaking = time.monotonic(), asyncio.create_task(speak())
        lags = [time.monotonic() - began - json.loads(message)["start"] async for message in socket]
        await speaking
        return lags


async def live_streams(port, samples, rate):
    streams = (live_stream(port, samples, rate, index / STREAMS / 25) for index in range(STREAMS))
    return 1000 * np.concatenate(await asyncio.gather(*streams))


async def hour_of_stream(server, samples):
    sizes = []
    async with connect(f"ws://127.0.0.1:{server.port}/v1/stream", proxy=None) as socket:
        for minute in range(60):
            for block in samples.reshape(120, -1):
                await socket.send(block.tobytes())
                await socket.recv()
            if minute in (4, 59):
                sizes.append(server.process.memory_info().rss / 1e6)
    return sizes


def pcm(samples):
    return np.rint(samples * 32000).astype("<i2")


short, minute = clip_of(sys.argv[1], 3), clip_of(sys.argv[1], 60)
request = form(short.audio(), alignment=short.alignment)
heading("cores", "ready s", "requests/s", "resident MB, summed", "with shared pages once")
for count in (1, 2):
    with serving(CORES[:count]) as server:
        os.sched_setaffinity(0, CORES[:count])  # the clients' share counts in both
        row(
            count,
            server.ready_seconds,
            throughput(server, request),
            server.megabytes(),
            server.megabytes("pss"),
        )

with serving(CORES) as server, ThreadPoolExecutor(1) as background:
    half_hour = type(minute)(np.tile(minute.samples, 30), "", "")
    running = background.submit(
        post, server.connect(), form(half_hour.audio(), text=f"{minute.text} " * 30)
    )
    beside = []
    while not running.done():
        beside += timings(partial(post, server.connect(), request), budget=0.3)
    assert running.result()[0] == 200
    heading("3 s requests beside one of 30 min", "p50 ms", "p99 ms")
    row(len(beside), *np.percentile(beside, (50, 99)))

heading(f"{STREAMS} streams on one core", "p50 ms behind", "p99 ms behind", "share of the core")
with serving(CORES[:1], stream_lead_seconds=4000) as server:
    os.sched_setaffinity(0, CORES[-1:])
    asyncio.run(live_stream(server.port, pcm(short.samples[:RATE]), RATE, 0))
    for rate in (16000, 48000):
        before = sum(server.process.cpu_times()[:2])
        samples = pcm(resample_poly(minute.samples[: SECONDS * RATE], rate, RATE))
        lags = asyncio.run(live_streams(server.port, samples, rate))
        row(
            f"{rate} Hz",
            *np.percentile(lags, (50, 99)),
            (sum(server.process.cpu_times()[:2]) - before) / SECONDS,
        )
    heading("one stream", "MB after 5 min", "MB after 60 min")
    row("16000 Hz", *asyncio.run(hour_of_stream(server, pcm(minute.samples))))
