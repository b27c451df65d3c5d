"""No secret of the environment or of a manifest is shown or stored, and ordinary values stay as they are."""

import json
from urllib.parse import quote

import pytest

from cuconform import load_results
from cuconform.errors import CannotJudge
from cuconform.inputs.manifest import load_manifest
from cuconform.inputs.secrets import masked, secrets_in
from small_hooks import assert_refused, built, cuconform, manifest, small_run, unruly

SECRET, OTHER = "Zq7wLm2xVb9tRk4pYc8n", "Hd3sJf6gUe1aNi5oWx0q"


def everything_in(folder):
    packed = "".join(repr(load_results(path).cells) for path in folder.rglob("results.json"))
    return packed + "".join(path.read_text(errors="replace") for path in folder.rglob("*") if path.is_file())


def test_a_run_and_its_reports_have_no_secret(tmp_path):
    hook = manifest(tmp_path, built("talkative"), environment={"HOOK_PASSWORD": OTHER})
    done = small_run(tmp_path, hook, env={"HOOK_TOKEN": SECRET, "HOOK_TOKENS": "1048576"})
    report = cuconform("report", tmp_path / "out", "--html", "--junit", "--markdown", "--sarif")
    assert (done.returncode, report.returncode) == (1, 0)
    text = everything_in(tmp_path / "out") + done.stdout + done.stderr
    assert [word in text for word in (SECRET, OTHER)] == [False, False]
    assert all(line in text for line in ("HOOK_TOKEN=***", "HOOK_PASSWORD=***", "HOOK_TOKENS=1048576"))


def test_a_daemon_that_fails_shows_no_secret_even_where_its_output_is_cut(tmp_path):
    kept = 8192 - 9  # the launcher keeps so much of each end, less a part of the secret
    script = f'printf "%{kept}s%s%9999s%s%{kept}s" "" "$2" "" "$2" ""; exit 1'
    daemon = {
        "command": ["sh", "-c", script, "sh", "--token", SECRET],
        "ready": {"file": "up"},
        "network": "host",
    }
    done = small_run(tmp_path, manifest(tmp_path, unruly(), daemon=daemon))
    assert_refused(done, "did not come up", " ***\n[", "left out]\n*** ")


def test_an_audit_does_not_store_a_secret_of_its_command(tmp_path):
    command = ["true", "--api-key", SECRET, f"https://me:{OTHER}@example.org"]
    cuconform("audit", "--driver=580", "--hook", unruly(), "--out", tmp_path / "out", "--", *command)
    (cell,) = load_results(tmp_path / "out").cells
    assert cell.selection[-4:] == ["true", "--api-key", "***", "https://me:***@example.org"]
    assert SECRET not in everything_in(tmp_path / "out")


def daemon(**keys):
    return {"daemon": {"command": "sh", "ready": {"port": 1}, **keys}}


@pytest.mark.parametrize(
    "keys",
    [
        {"environment": {"licenseKey": SECRET}},
        {"environment": {"SERVER": f"redis://:{SECRET}@db:6379/0"}},
        {"environment": {"SERVER": f"https://example.org/?id=1&access_token={SECRET}&v=2"}},
        {"environment": {"HEADER": f"Authorization: Bearer {SECRET}"}},
        daemon(environment={"PGPASSWORD": SECRET}),
        daemon(command=f"sh --secret={SECRET}"),
        daemon(command=["sh", "-c", f"serve --port 1 --password '{SECRET}'"]),
        {"files": {"/etc/hook.json": {"text": json.dumps({"limit": 1, "apiKey": SECRET})}}},
        {"files": {"/etc/hook.ini": {"text": f"limit = 1\npassword = {SECRET}\n"}}},
        {"files": {"/etc/hook.conf": {"text": f"limit 1\ntoken {SECRET}\n"}}},
        {
            "files": {
                "/etc/hook.pem": {"text": f"-----BEGIN PRIVATE KEY-----\n{SECRET}\n-----END PRIVATE KEY-----"}
            }
        },
        {"files": {"/run/hook/token": {"from": "beside"}}},
    ],
)
def test_a_secret_is_found_anywhere_in_a_manifest(tmp_path, keys):
    (tmp_path / "beside").write_text(SECRET + "\n")
    hook = load_manifest(manifest(tmp_path, "beside", **keys))
    assert masked(f"limit 1, with {SECRET}.", hook.secrets) == "limit 1, with ***."
    assert SECRET not in repr(hook)


@pytest.mark.parametrize("written", [f"TOKEN={SECRET}", [f"TOKEN={SECRET}"], {f"TOKEN={SECRET}": ""}])
def test_a_complaint_about_a_manifest_has_no_secret(tmp_path, written):
    with pytest.raises(CannotJudge, match=r"hook\.yaml:\d+: environment") as caught:
        load_manifest(manifest(tmp_path, unruly(), environment=written))
    assert SECRET not in str(caught.value)


def test_ordinary_values_are_no_secrets():
    ordinary = {
        "USE_TOKEN": "1", "AUTH": "disabled", "TOKENIZERS_PARALLELISM": "parallel", "MAX_TOKENS": "1048576",
        "SHM_KEY": "0x12345678", "PWD": "/home/me/hook", "TLS_KEY": "/etc/hook/tls.key", "SSH_AUTH_SOCK": "@agent1",
        "TOKEN_FILE": "token.txt", "SECRET": "${scratch}/secret", "KEYBOARD": "dvorak", "BYPASS": "cuMemAlloc",
        "SERVER": "http://localhost:8080/a@b", "TEST": "tests/test_token.py::test_refusal",
    }  # fmt: skip
    assert secrets_in(ordinary) == set()


@pytest.mark.parametrize(
    ("secret", "printed", "shown"),
    [
        (SECRET, f"a{SECRET}b {SECRET[:14]}... {SECRET[5:]}\n", "a***b ***... ***\n"),
        (SECRET, f"died in {SECRET[:5]}", "died in ***"),
        ('p@ss "word"', json.dumps('p@ss "word"') + " " + quote('p@ss "word"'), '"***" ***'),
        ("memory", "memory is not memoryless\n", "*** is not memoryless\n"),
        ("12345678", "12345678 of 9912345678 bytes\n", "*** of 9912345678 bytes\n"),
    ],
)
def test_parts_and_other_spellings_of_a_secret_are_masked(secret, printed, shown):
    assert masked(printed, secrets_in({"PASSWORD": secret})) == shown


def test_a_token_of_a_known_shape_is_masked_under_any_name(monkeypatch):
    monkeypatch.setenv("ANYTHING", f"ghp_{SECRET}")
    assert masked(f"sent ghp_{SECRET}\n") == "sent ***\n"
