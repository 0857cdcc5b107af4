"""Decoders that yield a file's sound block by block, knowing its format by content alone."""

import io
import re
import struct
from collections.abc import Iterator
from typing import IO, Any

import numpy as np
import soundfile

from artinv.errors import InputError, NotAudioError
from artinv.timebase import Floats

Block = tuple[int, Floats]  # sample rate; (samples, channels), full scale at 1
BLOCK_VALUES = 2**18
SPHERE_HEADER = 1024  # bytes
# Samples: of LAME and its decoder; of FFmpeg's AAC; of Apple's, which Android's is near.
MP3_DELAY, FFMPEG_AAC_DELAY, DEVICE_AAC_DELAY = 1105, 1024, 2112
# Only containers that hold their own sound: no playlist, and nothing that names another file.
_CONTAINERS = "matroska,webm,mov,mp4,mp3,ogg,flac,aac,wav,w64,aiff,caf,amr,nistsphere"
_SIMPLE_SIGNATURES = (b"RIFF", b"RIFX", b"RF64", b"NIST", b"FORM", b".snd")


def as_floats(samples: np.ndarray) -> Floats:
    """Samples of any type as float32, with full scale at 1."""
    with np.errstate(over="ignore"):  # to infinity, which is then refused
        floats, kind = samples.astype(np.float32, copy=False), samples.dtype
    if kind.kind == "f":
        return floats
    return floats / np.float32(2 ** (8 * kind.itemsize - 1)) - (kind.kind == "u")


def decode(file: IO[bytes]) -> Iterator[Block]:
    """Uncompressed formats go to libsndfile, which starts fastest; the rest go to FFmpeg."""
    head = file.read(4096)
    file.seek(0)
    if not head:
        raise InputError("empty_audio", "The audio file is empty. Send the recording itself.")
    if head.startswith(_SIMPLE_SIGNATURES) and not _length_unknown(head):
        try:
            return _with_libsndfile(soundfile.SoundFile(file))
        except soundfile.LibsndfileError:  # such as MP3 inside a WAV header
            file.seek(0)
    return _with_ffmpeg(file, to_the_end=_length_unknown(head))


def stated_samples(header: bytes) -> int:
    """How many a SPHERE file should have, or 0. One that was copied as text has fewer."""
    stated = re.match(rb"NIST.*?sample_count -i (\d{1,12})", header, re.DOTALL)
    return int(stated[1]) if stated else 0


def _length_unknown(head: bytes) -> bool:
    """Whether this is a WAV whose recorder never came back to write the length of its data."""
    offset = 12
    while head.startswith(b"RIFF") and offset + 8 <= len(head):
        name, size = struct.unpack_from("<4sI", head, offset)
        if name == b"data":
            # libsndfile itself reads to the end where the size is too large.
            return size == 0 and not head.startswith((b"LIST", b"id3 ", b"ID3 "), offset + 8)
        offset += 8 + size + size % 2
    return False


def _with_libsndfile(sound: soundfile.SoundFile) -> Iterator[Block]:
    with sound:
        size = max(BLOCK_VALUES // sound.channels, 1)
        while len(block := sound.read(size, dtype="float32", always_2d=True)):
            yield sound.samplerate, block


class _Bytes(io.RawIOBase):
    """A file with no name for FFmpeg to guess from, where a wild seek is an end and no error."""

    def __init__(self, file: IO[bytes]) -> None:
        self._file = file
        self._size = file.seek(0, io.SEEK_END)
        file.seek(0)

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def read(self, size: int = -1) -> bytes:
        return self._file.read(size)

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        origin = (0, self._file.tell(), self._size)[whence]
        return self._file.seek(min(max(origin + offset, 0), self._size))


def _frame_samples(frame: Any) -> np.ndarray:
    # Read from the planes, as PyAV's own conversion does not take every format and layout.
    codes = {"u8": "u1", "s16": "i2", "s32": "i4", "s64": "i8", "flt": "f4", "dbl": "f8"}
    kind = np.dtype(codes[frame.format.packed.name])
    channels = frame.layout.nb_channels
    if channels > 1 and frame.format.is_planar:
        if channels >= 8:
            raise InputError(
                "too_many_channels", "Compressed audio may have up to 7 channels. Send a WAV."
            )
        values = np.column_stack([np.frombuffer(p, kind, frame.samples) for p in frame.planes])
    else:
        values = np.frombuffer(frame.planes[0], kind, frame.samples * channels)
    return values.reshape(-1, channels)


def _with_ffmpeg(file: IO[bytes], *, to_the_end: bool) -> Iterator[Block]:
    import av  # 30 MB and 50 ms that a WAV need not pay

    options = {"format_whitelist": _CONTAINERS, "protocol_whitelist": "none"}
    if to_the_end:
        options["ignore_length"] = "1"
    try:
        container = av.open(_Bytes(file), "r", options=options, metadata_errors="ignore")
    except (av.FFmpegError, EOFError):
        raise NotAudioError(
            "not_audio",
            "The file is not audio in a format that we read, or its header is damaged. Send WAV, "
            "FLAC, Ogg, MP3, WebM, M4A or NIST SPHERE.",
        ) from None
    with container:
        if not container.streams.audio or container.streams.audio[0].codec_context is None:
            raise NotAudioError("not_audio", "The file has no sound track that we read. Send WAV.")
        try:
            yield from _in_blocks(_frames(container))
        except av.FFmpegError:
            raise InputError(
                "damaged_audio", "The audio is damaged partway through. Record or export it again."
            ) from None


def _unstated_delay(container: Any, first_packet: Any) -> int:
    """Samples that the encoder put first, in a file that does not say so for FFmpeg to drop."""
    if first_packet.has_sidedata("skip_samples") or (first_packet.pts or 0) < 0:
        return 0
    codec = first_packet.stream.codec_context.codec.canonical_name
    if codec != "aac":
        return MP3_DELAY if codec == "mp3" else 0
    brands = container.metadata.get("compatible_brands", "")
    by_device = re.search("hlsf|mp42|qt", brands) and b"Lavc" not in bytes(first_packet)
    return DEVICE_AAC_DELAY if by_device else FFMPEG_AAC_DELAY


def _frames(container: Any) -> Iterator[Block]:
    """Without the encoder's delay. The last packet alone may be damaged, as by a cut-off upload."""
    import av

    failure, delay = None, None
    for packet in container.demux(container.streams.audio[0]):
        if failure and packet.size:
            raise failure
        if delay is None:
            delay = _unstated_delay(container, packet)
        try:
            frames = packet.decode()
        except av.InvalidDataError as error:
            failure = error
            continue
        for frame in frames:
            if frame.samples > delay:
                yield frame.sample_rate, _frame_samples(frame)[delay:]
            delay = max(delay - frame.samples, 0)


def _in_blocks(frames: Iterator[Block]) -> Iterator[Block]:
    """Codec frames last a few ms, too short to be worth converting and resampling one by one."""
    held: list[Floats] = []
    form: tuple[int, int, np.dtype | None] = (0, 0, None)
    size = 0
    for rate, frame in frames:
        fresh = rate, frame.shape[1], frame.dtype
        if held and (size >= BLOCK_VALUES or form != fresh):
            yield form[0], as_floats(np.concatenate(held))
            held, size = [], 0
        form, size = fresh, size + frame.size
        held.append(frame)
    if size:
        yield form[0], as_floats(np.concatenate(held))
