"""The end of a slide: hops of 4, 8 and 16 rows, and the cut to length (slide.py draws both).

Those hops keep a tile's place within its *band* of four rows. So the rows at one place, at most eight,
need no others, and make all their hops in registers:

    band 0   band 1   band 2
    a b c d  a b c d  a b c d        first all the a's, then all the b's, ...

There is code for each number of bands, so the loop over the places always runs four times.
"""

from typing import Any

from batch2048.compiling.vectors import WORD, chosen, nothing, operation, read, write, write_halves
from batch2048.solvers.fast.grid import BAND, GRID, ROW

MERGED = 0x40  # marks a tile that may not merge again; codes stay below it


@operation(nothing)
def long_hops(builder: Any, lengths: Any, bands: Any, tiles: Any, low: Any, high: Any = None) -> None:
    """For one place, from whose first row the addresses and lengths count.

    The distances lie a grid after `tiles`, and must be 0 in the rest of the last band. The result goes to
    `low`, or half of it to `high`, if that is given.
    """
    done = builder.append_basic_block()
    switch = builder.switch(bands, done)
    for count in range(1, GRID // (BAND * ROW) + 1):
        builder.position_at_end(builder.append_basic_block())
        switch.add_case(WORD(count), builder.block)
        offsets = [WORD(band * BAND * ROW) for band in range(count)]
        rows = _hop_and_cut(builder, [builder.add(tiles, offset) for offset in offsets], lengths)
        for offset, row in zip(offsets, rows):
            if high is not None:
                write_halves(builder, builder.add(low, offset), builder.add(high, offset), row)
            else:
                write(builder, builder.add(low, offset), row)
        builder.branch(done)
    builder.position_at_end(done)


def _hop_and_cut(builder: Any, addresses: list[Any], lengths: Any) -> list[Any]:
    """`lengths` counts from the first of these rows."""
    kind = lengths.type
    rows = [read(builder, address, kind) for address in addresses]
    distances = [read(builder, builder.add(address, WORD(GRID)), kind) for address in addresses]
    for bit, bands in ((2, 1), (3, 2), (4, 4)):
        for band in range(len(rows) - bands):
            rows[band] = chosen(builder, distances[band + bands], WORD(bit), rows[band + bands], rows[band])
    return [
        builder.select(
            builder.icmp_signed(">", lengths, kind(band * BAND)), builder.and_(row, kind(MERGED - 1)), kind(None)
        )
        for band, row in enumerate(rows)
    ]
