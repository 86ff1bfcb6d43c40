"""An adapter in front of a service with an API of its own, whose tokens expire. This passes:

python examples/expiring-token/server.py 8000 &
export PAYMENTS_URL=http://127.0.0.1:8000
lastcent check examples/expiring-token/adapter.py --limit max_parts=20 --cases 1000

Without that limit, the cases that the API will not take are skipped, and the report counts them.
"""

import json
import os
from http import HTTPStatus
from typing import Any
from urllib.error import HTTPError, URLError
from urllib.request import Request, urlopen

session: dict[str, str] = {}


def post(path: str, body: object) -> Any:
    headers = {"Authorization": f"Bearer {session.get('token')}"}
    request = Request(os.environ["PAYMENTS_URL"] + path, json.dumps(body).encode(), headers)
    with urlopen(request, timeout=5) as response:
        return json.load(response)


def allocation(total: int, weights: list[int]) -> object:
    try:
        if "token" not in session:
            session["token"] = post("/tokens", {})["token"]
        return post("/splits", {"amount": total, "shares": weights})["payouts"]
    except HTTPError as error:
        if error.code == HTTPStatus.UNAUTHORIZED:
            # lastcent sends the case again, and the next call logs in afresh.
            session.clear()
            return {"lastcent_unavailable": "the token expired"}
        if error.code == HTTPStatus.REQUEST_ENTITY_TOO_LARGE:
            return {"lastcent_skip": "the API takes at most 20 payees"}
        # Any other status is the service's own failure, and is reported as one.
        raise
    except URLError as error:
        return {"lastcent_unavailable": f"cannot reach the API: {error.reason}"}
