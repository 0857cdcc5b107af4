"""Streams a mono 16-bit WAV as if it were live: python stream.py URL AUDIO. Needs websockets."""

import asyncio
import json
import sys
import wave

from websockets.asyncio.client import connect


async def speak(socket, sound):
    while block := sound.readframes(sound.getframerate() // 50):
        await socket.send(block)
        await asyncio.sleep(0.02)
    await socket.send("end")


async def main(url, audio):
    with wave.open(audio) as sound:
        address = f"{url.replace('http', 'ws', 1)}/v1/stream?sample_rate={sound.getframerate()}"
        async with connect(address) as socket, asyncio.TaskGroup() as tasks:
            tasks.create_task(speak(socket, sound))
            async for message in socket:
                frames = json.loads(message)
                print(frames["start"], frames["position"]["tt_y"])


asyncio.run(main(*sys.argv[1:]))
