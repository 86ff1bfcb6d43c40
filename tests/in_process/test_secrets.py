"""No secret reaches anything that is shown, and ordinary text is left as it is."""

import base64
import json
import sys
from pathlib import Path
from urllib.parse import quote

import pytest
from support import command, write
from support.opened import opened

from lastcent.conformance._secrets import Secrets, secrets_of_header
from lastcent.conformance._settings.address import Address

SECRET = "s3cr/t+k3y=="


def label(line):
    return Address("exec", line, Path()).label


@pytest.mark.parametrize(
    "line",
    [
        "env API_KEY={} prog",
        "env 'PGPASSWORD={}' prog",
        "env STRIPE={} prog",
        "/usr/bin/env -i TZ=UTC stripe={} prog",
        "docker run -e STRIPE={} shop",
        "prog --token {} --port 8080",
        "prog --client-secret={}",
        "java -Ddb.password={} Adapter",
        "prog -H 'Authorization: Bearer {}'",
        "prog 'host=db password={} user=me'",
        "prog jdbc:postgresql://db/shop?user=me&password={}",
        "sh -c 'prog --api-key {}'",
    ],
)
def test_a_command_is_shown_without_its_secret(line):
    assert label(line.format(SECRET)) == line.format("[redacted]").replace("Bearer ", "")


@pytest.mark.parametrize(
    "line",
    [
        "env TZ=Europe/Paris MAX_TOKENS=4096 prog --bypass rounding --key-file keys.pem",
        "env MODE=half-even ROUNDING=ROUND_HALF_UP RELEASE=v1.12.0 CURRENCY=EUR DB=./a1.db prog",
        "env LEDGER=http://127.0.0.1:8080/v1 PYTHONPATH=v2/src LC_ALL=en_GB.UTF-8 prog",
        "prog --no-auth --port 8080 http://127.0.0.1:8080/a@b",
    ],
)
def test_an_ordinary_command_is_shown_whole(line):
    assert label(line) == line


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("Cookie", f"session={SECRET}; theme=dark"),
        ("Cookie", f"theme=dark;id={quote(SECRET, safe='')};a=b"),
        ("Authorization", f'Digest user="me", response="{SECRET}", nc=1'),
        ("Authorization", "Basic " + base64.b64encode(f"me:{SECRET}".encode()).decode()),
    ],
)
def test_each_part_of_a_header_is_redacted_in_any_spelling(name, value):
    secrets = Secrets(secrets_of_header(name, value), {})
    for echo in (SECRET, quote(SECRET, safe=""), SECRET.replace("/", "\\/")):
        assert secrets.redacted(f"bad {echo}.") == "bad [redacted]."


def test_the_environments_secrets_are_redacted_and_its_other_values_are_not():
    environment = {
        "DATABASE_URL": "postgres://shop:p%40ssw0rd@db:5432/ledger",
        "STRIPE_SECRET_KEY": SECRET,
        "DB_PASS": "1234",
        "PWD": "/srv/ledger",
    }
    text = f"shop p@ssw0rd {SECRET} 1234 912345 /srv/ledger redis://:abc@db"
    assert Secrets((), environment).redacted(text) == (
        "shop [redacted] [redacted] [redacted] 912345 /srv/ledger redis://:[redacted]@db"
    )


def test_nothing_that_a_program_says_holds_even_the_end_of_a_secret():
    source = """
        import json, sys
        secret = sys.argv[2]
        print(secret + "." * 295, flush=True)
        replies = [{"contracts": []}, {"error": secret}, {"output": {"lastcent_skip": secret}}]
        for id, (reply, _) in enumerate(zip([*replies, {"error": [secret]}], sys.stdin)):
            print(json.dumps({"id": id, **reply}), flush=True)
    """
    line = command(sys.executable, write("program.py", source), "--token", SECRET)
    with opened(exec=line) as target:
        replies = list(map(str, target.call({}, {}, {})))
        said = json.dumps([replies, target.target.log()])
    assert all("[redacted]" in reply for reply in replies) and SECRET[-5:] not in said
