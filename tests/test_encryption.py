"""Encrypted files, in and out. The `service` tests hold them against the standard tools."""

import json
import os
import pty
import subprocess
import sys
import time
import zipfile
from pathlib import Path

import pysequoia
import pytest
from conftest import SHARED
from harness import run_steps, write_workflow

import siftwell
from siftwell.formats.packing import aescrypt
from siftwell.formats.packing.keys import Keys
from siftwell.formats.packing.layers import Unpacking
from siftwell.formats.reader import Tools
from siftwell.steps.io.source import Source
from siftwell.steps.secrets import Secret

TABLE = "id,town\n" + "".join(f"{n},Plaintown\n" for n in range(3000))
PASSWORD = "sésame ${open} 7"
LOCKED = ["t.csv.aes", "t.csv.enc", "t.csv.gpg", "t.csv.zip", "t.parquet.gz.pgp", "t.csv.gz.enc"]


@pytest.fixture(autouse=True)
def _table(folder, monkeypatch):
    monkeypatch.delenv("SIFTWELL_PASSWORD", raising=False)
    (folder / "in.csv").write_text(TABLE)


def opened(name, **settings):
    siftwell.convert(name, "out.csv", overwrite=True, **settings)
    return Path("out.csv").read_text()


def refusal(name, **settings):
    with pytest.raises(siftwell.SiftwellError) as raised:
        opened(name, **settings)
    assert plaintext() == []
    return str(raised.value)


def plaintext():
    files = [*Path().iterdir(), *Path(os.environ["SIFTWELL_HOME"]).rglob("*")]
    return [file for file in files if file.is_file() and file.name != "in.csv" and b"Plaintown" in file.read_bytes()]


@pytest.mark.parametrize("name", LOCKED)
def test_only_the_right_password_opens_a_whole_file(name):
    siftwell.convert("in.csv", name, password=PASSWORD)
    assert plaintext() == []
    assert "password is given" in refusal(name)
    assert f"{name}: The password is wrong" in refusal(name, password="other")
    whole = Path(name).read_bytes()
    for length in (10, len(whole) // 32 * 16, len(whole) - 16, len(whole) - 1):
        Path(f"cut-{name}").write_bytes(whole[:length])
        assert "cut off" in refusal(f"cut-{name}", password=PASSWORD)
    assert opened(name, password=PASSWORD) == TABLE


@pytest.mark.parametrize("name", ["t.csv.aes", "t.csv.gpg", "t.csv.zip"])
def test_a_changed_byte_is_noticed(name):
    siftwell.convert("in.csv", name, password=PASSWORD)
    content = bytearray(Path(name).read_bytes())
    content[len(content) // 2] ^= 1
    Path(name).write_bytes(content)
    assert "damaged" in refusal(name, password=PASSWORD)


def test_no_wrong_password_opens_an_enc_file(folder):
    """One in 256 gives valid padding."""
    siftwell.convert("in.csv", "t.enc", password=PASSWORD, salt="00112233445566ff", iterations=1)
    for number in range(1000):
        tools = Tools(lambda number=number: folder / f"scratch{number}", None)
        with pytest.raises(siftwell.DataError, match="password is wrong"):
            Unpacking(
                Path("t.enc"),
                "t.enc",
                Keys(str(number), salt=bytes.fromhex("00112233445566ff"), iterations=1),
                None,
                tools,
            )


def test_a_workflow_names_its_secrets(folder, engine, monkeypatch):
    key = pysequoia.Tsk.generate("Test")
    (folder / "public.asc").write_text(str(key.extract_certificate()))
    (folder / "password.txt").write_text(f"{PASSWORD}\r\nThe rest is a comment.")
    monkeypatch.setenv("THE_KEY", str(key))
    monkeypatch.setenv("THE_PASSWORD", PASSWORD)
    locking = {
        "in": {"type": "source", "file": "in.csv"},
        "a": {"type": "export", "input": "in", "file": "t.csv.zip.gpg", "recipients": "public.asc"},
        "b": {"type": "export", "input": "in", "file": "t.csv.aes", "password": {"file": "password.txt"}},
    }
    run_steps(folder, locking, [], engine)
    opening = {
        "a": {"type": "source", "file": "t.csv.zip.gpg", "key": {"env": "THE_KEY"}},
        "b": {"type": "source", "file": "t.csv.aes", "password": {"env": "THE_PASSWORD"}},
    }
    assert run_steps(folder, opening, ["a", "b"], engine)[1] == {"a": TABLE, "b": TABLE}


def test_the_wrong_key_is_named_as_such(folder):
    ours, other = pysequoia.Tsk.generate("Ours"), pysequoia.Tsk.generate("Other")
    (folder / "public.asc").write_text(str(ours.extract_certificate()))
    (folder / "other.asc").write_text(str(other))
    (folder / "both.gpg").write_bytes(bytes(other) + bytes(ours))
    siftwell.convert("in.csv", "t.gpg", recipients=["public.asc"])
    assert "not encrypted for this key" in refusal("t.gpg", key="other.asc")
    assert "not a private OpenPGP key" in refusal("t.gpg", key="public.asc")
    with pytest.raises(siftwell.WorkflowError, match="Recipient 1 is not a public OpenPGP key"):
        siftwell.convert("in.csv", "u.gpg", recipients=["in.csv"])
    assert opened("t.gpg", key="both.gpg") == TABLE


@pytest.mark.parametrize("written", ["hunter2", {"hunter2": None}, {"value": "hunter2"}, ["hunter2"], "${secret}"])
def test_a_password_in_a_workflow_is_refused_and_not_repeated(folder, written):
    steps = {"in": {"type": "source", "file": "in.csv", "password": written}}
    [problem] = siftwell.check(write_workflow(folder, steps, parameters={"secret": "hunter2"}))
    assert "cannot hold a password" in str(problem)
    assert "hunter2" not in str(problem)


def test_a_given_password_is_never_saved_or_shown():
    source = Source(file="t.aes", password=Secret.given("hunter2"))
    assert "hunter2" not in repr(source) + source.model_dump_json() + repr(Keys("hunter2", b"hunter2"))
    assert Source.model_validate(source.model_dump()).password is None


@pytest.mark.parametrize(
    ("name", "settings", "message"),
    [
        ("t.csv", {"password": "x"}, "no format that can have a password"),
        ("t.csv.gz", {"password": "x"}, "no format that can have a password"),
        ("t.csv.aes", {}, "needs a `password`"),
        ("t.csv.gpg", {}, "needs `recipients` or a `password`"),
        ("t.csv.zip", {"password": ""}, "The password is empty"),
        ("t.csv.zip", {"recipients": ["in.csv"]}, "Only a .gpg or .pgp file"),
    ],
)
def test_nothing_is_written_less_protected_than_it_was_meant(name, settings, message):
    with pytest.raises(siftwell.WorkflowError, match=message):
        siftwell.convert("in.csv", name, **settings)
    assert not Path(name).exists()


def test_which_file_a_password_is_for(monkeypatch):
    siftwell.convert("in.csv", "a.csv.aes", password="one")
    siftwell.convert("a.csv.aes", "b.csv.zip", password="one")
    siftwell.convert("a.csv.aes", "c.csv.zip", password="one", out_password="two")
    monkeypatch.setenv("SIFTWELL_PASSWORD", "two")
    siftwell.convert("in.csv", "d.csv.zip")
    assert zipfile.ZipFile("b.csv.zip").read("b.csv") == zipfile.ZipFile("d.csv.zip").read("d.csv") == TABLE.encode()
    assert opened("c.csv.zip") == TABLE


def test_the_command_shows_no_secret(cli):
    done = cli("convert", "in.csv", "t.csv.gpg", "--password", "hunter2", "--json")
    failed = cli("convert", "t.csv.gpg", "out.csv", "--password", "hunter3", "--json")
    assert (json.loads(done.stdout)["status"], failed.returncode) == ("done", 1)
    assert "hunter" not in done.stdout + done.stderr + failed.stdout + failed.stderr


def test_a_killed_run_leaves_no_plaintext(folder):
    """It is killed while it waits for a password from a pipe, with its input decrypted."""
    siftwell.convert("in.csv", "t.csv.aes", password=PASSWORD)
    os.mkfifo("pipe")
    steps = {
        "in": {"type": "source", "file": "t.csv.aes", "password": {"env": "SECRET"}},
        "out": {"type": "export", "input": "in", "file": "out.csv.gpg", "password": {"file": "pipe"}},
    }
    command = [sys.executable, "-m", "siftwell", "run", write_workflow(folder, steps)]
    with subprocess.Popen(command, env={**os.environ, "SECRET": PASSWORD}) as process, open("pipe", "w"):
        assert [file.parent for file in plaintext()] not in ([], [Path()])
        process.kill()
    runs, deadline = Path(os.environ["SIFTWELL_HOME"], "runs"), time.monotonic() + 30
    while any(runs.iterdir()) and time.monotonic() < deadline:
        time.sleep(0.05)
    assert plaintext() == []


def test_the_plaintext_of_an_output_is_never_beside_it(monkeypatch):
    seen = []
    monkeypatch.setattr(aescrypt, "pack", lambda *args: seen.extend(plaintext()))
    siftwell.convert("in.csv", "t.csv.aes", password=PASSWORD)
    assert [file.is_relative_to(os.environ["SIFTWELL_HOME"]) for file in seen] == [True]


def test_the_command_asks_for_a_password():
    siftwell.convert("in.csv", "t.csv.zip", password="hunter2")
    ours, theirs = pty.openpty()
    command = [sys.executable, "-m", "siftwell", "convert", "t.csv.zip", "out.csv"]
    with subprocess.Popen(command, stdin=theirs, stdout=theirs, stderr=theirs, start_new_session=True) as process:
        os.close(theirs)
        shown = b""
        while b"Password: " not in shown:
            shown += os.read(ours, 1000)
        os.write(ours, b"hunter2\n")
        assert process.wait(60) == 0
    assert b"hunter2" not in shown + os.read(ours, 10_000)
    os.close(ours)
    assert Path("out.csv").read_text() == TABLE


@pytest.mark.parametrize(
    ("name", "password", "start"),
    [
        ("example_password.xlsx", "Password1234_", "lorem"),
        ("rc4cryptoapi_password.xls", "Password1234_", "lorem"),
        ("xor_password_123456789012345.xls", "123456789012345", "1,"),
    ],
)
def test_workbooks_that_excel_locked(name, password, start):
    if not (path := SHARED / "data/files/msoffcrypto" / name).exists():
        pytest.skip("the public test files are absent")
    assert "no password is given" in refusal(path)
    assert "The password is wrong" in refusal(path, password="other")
    assert opened(path, password=password, header=False).splitlines()[1].startswith(start)


def test_a_workbook_is_written_with_a_password():
    siftwell.convert("in.csv", "t.xlsx", password=PASSWORD)
    assert not zipfile.is_zipfile("t.xlsx")
    assert "The password is wrong" in refusal("t.xlsx", password="other")
    Path("cut.xlsx").write_bytes(Path("t.xlsx").read_bytes()[:-4000])
    assert "damaged" in refusal("cut.xlsx", password=PASSWORD)
    assert opened("t.xlsx", password=PASSWORD) == TABLE


def tool(*command):
    return subprocess.run(command, check=True, capture_output=True).stdout


@pytest.mark.service
@pytest.mark.parametrize(
    ("options", "settings"),
    [
        ("-pbkdf2", {}),
        ("-pbkdf2 -iter 777", {"iterations": 777}),
        ("-pbkdf2 -S 00112233445566FF", {"salt": "00112233445566FF"}),
        ("-pbkdf2 -nosalt", None),
        ("", None),
    ],
)
def test_with_openssl(options, settings):
    command = ["openssl", "enc", "-aes-256-cbc", "-k", PASSWORD, *options.split()]
    Path("theirs.csv.aes").write_bytes(tool(*command, "-in", "in.csv"))
    assert opened("theirs.csv.aes", password=PASSWORD, **settings or {}) == TABLE
    if settings is not None:
        siftwell.convert("in.csv", "ours.csv.enc", password=PASSWORD, **settings)
        assert tool(*command, "-d", "-in", "ours.csv.enc").decode() == TABLE


@pytest.mark.service
def test_with_zip_programs():
    tool("zip", "-P", PASSWORD, "old.zip", "in.csv")
    tool("7zz", "a", "-tzip", "-mem=AES256", "-psesame", "aes.zip", "in.csv")
    assert opened("old.zip", password=PASSWORD) == opened("aes.zip", password="sesame") == TABLE
    siftwell.convert("in.csv", "ours.csv.zip", password="sesame")
    siftwell.convert("in.csv", "open.csv.zip")
    assert tool("7zz", "e", "-so", "-psesame", "ours.csv.zip") == tool("unzip", "-p", "open.csv.zip") == TABLE.encode()


@pytest.fixture
def gpg(tmp_path_factory):
    home = tmp_path_factory.mktemp("gpg")
    options = ["--homedir", home, "--batch", "--pinentry-mode", "loopback", "--passphrase", PASSWORD]
    yield lambda *args: tool("gpg", *options, *args)
    tool("gpgconf", "--homedir", home, "--kill", "gpg-agent")


@pytest.mark.service
@pytest.mark.parametrize("algorithm", ["default", "future-default"])
def test_with_gpg_keys(gpg, algorithm):
    gpg("--quick-generate-key", "Test", algorithm, "default", "never")
    Path("public.gpg").write_bytes(gpg("--export"))
    Path("private.asc").write_bytes(gpg("--armor", "--export-secret-keys"))
    gpg("--recipient", "Test", "--output", "a.csv.gpg", "--encrypt", "in.csv")
    gpg("--recipient", "Test", "--output", "b.csv.asc", "--armor", "--sign", "--encrypt", "in.csv")
    assert "The key has a passphrase" in refusal("a.csv.gpg", key="private.asc")
    assert "not the passphrase of the key" in refusal("a.csv.gpg", key="private.asc", password="other")
    for name in ("a.csv.gpg", "b.csv.asc"):
        assert opened(name, key="private.asc", password=PASSWORD) == TABLE
    siftwell.convert("in.csv", "ours.csv.pgp", recipients=["public.gpg"])
    assert gpg("--decrypt", "ours.csv.pgp").decode() == TABLE


@pytest.mark.service
def test_with_a_gpg_password(gpg):
    gpg("--output", "theirs.csv.gpg", "--symmetric", "in.csv")
    assert opened("theirs.csv.gpg", password=PASSWORD) == TABLE
    siftwell.convert("in.csv", "ours.csv.gpg", password=PASSWORD)
    assert gpg("--decrypt", "ours.csv.gpg").decode() == TABLE
