"""A document as JSON."""

import json

import msgspec

from batch2048 import __version__
from batch2048.reports.document import Document


def as_json(document: Document, command: str) -> str:
    fields = {"command": command, "version": __version__, "headline": document.headline, **document.data}
    plain = msgspec.json.encode(fields, enc_hook=lambda number: number.item())  # NaN and infinity become null
    return json.dumps(json.loads(plain), indent=2) + "\n"
