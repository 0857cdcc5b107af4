import json
import shutil
from functools import partial

import pytest
from support import EXAMPLE, SAMPLES, TEXT, as_file, command

analyze = partial(command, "artinv_service", "analyze")


@pytest.fixture
def recordings(tmp_path, timed):
    folder = tmp_path / "in"
    (folder / "deep").mkdir(parents=True)
    for name in ("a.wav", "deep/b.WAV", "c.wav"):
        shutil.copy(EXAMPLE, folder / name)
    (folder / "c.flac").write_bytes(as_file(SAMPLES, format="FLAC"))
    (folder / "a.json").write_text(json.dumps(timed[:3]))
    (folder / "deep/b.lab").write_text(TEXT)
    (folder / "._a.wav").write_bytes(b"a resource fork")
    return folder


def test_the_command_gives_the_librarys_result(example):
    assert json.loads(analyze(EXAMPLE, "--text", TEXT).stdout) == example.to_dict()


def test_an_error_is_a_message_and_a_status(tmp_path):
    result = analyze(tmp_path / "missing.wav")
    assert (
        result.returncode == 1
        and "missing.wav" in result.stderr
        and "Traceback" not in result.stderr
    )


def test_a_folder_goes_on_past_a_bad_file_and_resumes(recordings, tmp_path, example):
    (recordings / "bad.wav").write_text("no sound")
    out = tmp_path / "out"
    result = analyze(recordings, "--out", out)
    assert result.returncode == 1 and "bad.wav" in result.stderr
    found = {
        p.relative_to(out).as_posix(): len(json.loads(p.read_text())["phones"])
        for p in out.rglob("*.json")
    }
    assert found == {
        "a.json": 3,
        "deep/b.json": len(example.phones),
        "c.wav.json": 0,
        "c.flac.json": 0,
    }
    shutil.copy(EXAMPLE, recordings / "bad.wav")
    result = analyze(recordings, "--out", out)
    assert (
        result.returncode == 0
        and "1 written" in result.stderr
        and "4 already there" in result.stderr
    )
    assert "5 written" in analyze(recordings, "--out", out, "--channels", "all", "--jobs", 1).stderr


def test_no_input_or_other_work_is_overwritten(recordings, tmp_path):
    before = {path: path.read_bytes() for path in recordings.rglob("*.*")}
    assert analyze(recordings, "--out", recordings, "--overwrite", "--jobs", 1).returncode == 0
    assert all(path.read_bytes() == data for path, data in before.items())
    assert (recordings / "a.artinv.json").exists()
    shutil.copy(recordings / "a.json", tmp_path / "example.json")
    result = analyze(
        EXAMPLE, "--alignment", tmp_path / "example.json", "--out", tmp_path, "--overwrite"
    )
    assert "is an input" in result.stderr
    assert "holds other work" in analyze(EXAMPLE, "--out", tmp_path).stderr
    assert (tmp_path / "example.json").read_bytes() == before[recordings / "a.json"]
