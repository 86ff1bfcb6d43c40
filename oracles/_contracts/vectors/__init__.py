"""Published inputs and answers, under the default rules. CREDIT.txt names their source."""

import json
from pathlib import Path
from typing import Any


def published(contract: str) -> list[dict[str, Any]]:
    lines = Path(__file__).with_name(f"{contract}.jsonl").read_bytes().splitlines()
    return [json.loads(line) for line in lines]
