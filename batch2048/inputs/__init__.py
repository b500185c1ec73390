"""From a file, a folder or Python objects to records that are ready to solve.

    Source ─ its format's reader ─→ Block ─→ Sheet ─→ Records
    └──── where the input is ──────────┘└─ in whichever process gets the block ─┘

A block is an Arrow batch and its faults, and a sheet is that block's columns by name. The first records of a source
settle its layout, which all its blocks share, so no row depends on where they are cut.
"""
