"""The student as ONNX, in float32 or with 8-bit matrix products."""

import io
import warnings
from collections.abc import Sequence

import numpy as np
import onnx
import torch
from onnx import helper, numpy_helper
from torch import Tensor, nn

from artinv.frontends.encoder import N_MELS, Encoder
from artinv.timebase import Floats
from artinv_training.recipe.network import Student

WEIGHT_STEPS = 63  # 7 bits: without VNNI, x86 would saturate on sums of full 8-bit products


class _OneRecording(nn.Module):
    def __init__(self, student: Student) -> None:
        super().__init__()
        self.student = student

    def forward(self, mels: Tensor, state: Tensor) -> tuple[Tensor, Tensor]:
        features, next_state = self.student(mels[None], state)
        return features.reshape(-1, self.student.shape.features), next_state


def to_onnx(student: Student) -> Encoder:
    file = io.BytesIO()
    with warnings.catch_warnings(action="ignore"):
        torch.onnx.export(
            _OneRecording(student).eval(),
            (torch.zeros(40, N_MELS), student.first_state(1)),
            file,  # type: ignore[arg-type]
            input_names=["mels", "state"],
            output_names=["features", "next_state"],
            dynamic_axes={"mels": {0: "frames"}, "features": {0: "frames"}},
            opset_version=17,
            dynamo=False,  # the newer exporter writes the paths of our source into the file
        )
    return Encoder(file.getvalue())
