"""A whole 3 s HTTP request against SPARC's encoder alone, in turns on one core.

    python benchmarks/sparc.py CORPUS

The encoder is WavLM Large up to layer 9, in float32 as SPARC runs it. Its time does not depend on
its weights, so they are random. Targets: 50 times, with a goal of 100; text at most twice as slow
as an alignment. Needs the `distil` extra.
"""

import os
import sys
from functools import partial

from common import clip_of, form, heading, post, row, serving, timings

# isort: split
import numpy as np
import torch
from transformers import WavLMConfig, WavLMModel

ROUNDS = 5

os.sched_setaffinity(0, [min(os.sched_getaffinity(0))])  # the server inherits it
torch.set_num_threads(1)
config = WavLMConfig(
    hidden_size=1024,
    num_hidden_layers=9,
    num_attention_heads=16,
    intermediate_size=4096,
    feat_extract_norm="layer",
    do_stable_layer_norm=True,
)
encoder, clip = WavLMModel(config).eval(), clip_of(sys.argv[1], 3)
with serving() as server, torch.inference_mode():
    connection = server.connect()
    actions = {"SPARC's encoder": partial(encoder, torch.from_numpy(clip.samples)[None])}
    for model, container, given in (
        ("default", "wav", "audio alone"),
        ("default", "wav", "alignment"),
        ("default", "wav", "text"),
        ("default", "webm", "text"),
        ("wavelet-gmm", "wav", "alignment"),
    ):
        request = form(clip.audio(container), model=model, **clip.fields(given))
        assert post(connection, request)[0] == 200
        actions[f"{model}, {container}, {given}"] = partial(post, connection, request)
    times = {name: [] for name in actions}
    for _ in range(ROUNDS):
        for name, action in actions.items():
            times[name] += timings(action, budget=1.2, most=60)
heading("3 s of speech", "p50 ms", "p99 ms", "times faster")
for name, own in times.items():
    row(name, *np.percentile(own, (50, 99)), np.median(times["SPARC's encoder"]) / np.median(own))
