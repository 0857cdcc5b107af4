"""Hidden states of the pretrained speech model that the teacher reads."""

from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import torch
import transformers

from artinv.audio.recording import read_audio
from artinv.timebase import HOP, SAMPLE_RATE, Floats, frame_count
from artinv_training.cache import cached

WHISPER = "openai/whisper-small"
LAYERS = (3, 4, 5, 7)  # the first three carry articulation best; the last, phone identity
PIECE = 24 * SAMPLE_RATE  # Whisper takes 30 s at most
DEVICE = "cuda" if torch.cuda.is_available() else "cpu"
# bfloat16 is four times faster where the processor has it, and far slower where it has not.
HAS_BFLOAT16 = DEVICE == "cuda" or torch.cpu._is_avx512_bf16_supported()
PRECISION = torch.bfloat16 if HAS_BFLOAT16 else torch.float32


@cache
def _whisper(name: str) -> tuple[Any, Any]:
    encoder = transformers.WhisperModel.from_pretrained(name, dtype=PRECISION).encoder
    return transformers.WhisperFeatureExtractor(), encoder.eval().to(DEVICE)


@torch.inference_mode()
def _piece_states(name: str, samples: Floats) -> Floats:
    extractor, encoder = _whisper(name)
    # Not padded to 30 s, which would cost ten times as much on short utterances.
    padded = np.pad(samples, (0, 4 * HOP))
    mels = extractor(padded, sampling_rate=SAMPLE_RATE, padding=False, return_tensors="pt")
    gelu = torch.nn.functional.gelu
    hidden = gelu(encoder.conv2(gelu(encoder.conv1(mels.input_features.to(DEVICE, PRECISION)))))
    hidden = (
        hidden.transpose(1, 2) + encoder.embed_positions.weight[: hidden.shape[2]]
    ).contiguous()
    kept = []
    for number, block in enumerate(encoder.layers[: max(LAYERS)], start=1):
        hidden = block(hidden, attention_mask=None)
        if number in LAYERS:
            kept.append(torch.nn.functional.layer_norm(hidden[0].float(), hidden.shape[-1:]))
    return torch.stack(kept, dim=1).half().cpu().numpy()


def hidden_states(name: str, samples: Floats) -> Floats:
    """(steps, layers, width), layer-normed; step j belongs to frame 2 j."""
    level = samples * (0.05 / (samples.std() + 1e-7))
    pieces = [
        _piece_states(name, level[first : first + PIECE])[: PIECE // (2 * HOP)]
        for first in range(0, len(level) + 1, PIECE)
    ]
    return np.concatenate(pieces)[: (frame_count(len(samples)) + 1) // 2]


def cached_states(name: str, work: Path, audio: Path) -> Floats:
    path = work / "whisper" / audio.parent.name / f"{audio.stem}.joblib"
    return cached(path, lambda: hidden_states(name, read_audio(audio).samples))
