"""Prints a recording's score and hints: python client.py URL AUDIO TEXT. Needs httpx."""

import sys
from pathlib import Path

import httpx

url, audio, text = sys.argv[1:]
response = httpx.post(
    f"{url}/v1/analyze", files={"audio": Path(audio).read_bytes()}, data={"text": text}
)
result = response.json()
if response.is_error:
    sys.exit(result["detail"])
print("Score:", result["score"])
for phone in result["phones"]:
    if phone["hint"]:
        print(f"/{phone['ipa']}/ at {phone['start']} s: {phone['hint']['message']}")
