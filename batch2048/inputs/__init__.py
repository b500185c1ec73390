"""Files in and out.

    source ─ reader ─→ Block ─→ Sheet ─→ Records          result table ─→ writing/
    └─ where the input is ─┘└─ wherever the block is sent ──────────────────────┘

text/ turns bytes into lines, layout/ finds a table's header and board, and values/ reads its cells.
"""
