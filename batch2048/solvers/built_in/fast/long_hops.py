"""The end of a slide: hops of 4, 8 and 16 rows, and the cut to length (slide.py draws both).

Those hops keep a tile's place within its *band* of four rows. So the rows at one place, at most eight,
need no others, and make all their hops in registers:

    band 0   band 1   band 2
    a b c d  a b c d  a b c d        first all the a's, then all the b's, ...

There is code for each number of bands, so there is no loop.
"""

from typing import Any

from batch2048.compiling.vectors import BYTES, WORD, for_each_size, nothing, operation, read, write
from batch2048.solvers.built_in.fast.grid import BAND, BLOCK, ROW

MERGED = 0x40  # marks a tile that may not merge again; codes stay below it


@operation(nothing)
def long_hops(builder: Any, lengths: Any, height: Any, tiles: Any, result: Any) -> None:
    """The distances lie a block after `tiles`, and must be 0 in the rest of the last band."""

    def at(start: Any, row: int) -> Any:
        return builder.add(start, WORD(row * ROW))

    all_distances = builder.add(tiles, WORD(BLOCK))
    for size in for_each_size(builder, height, range(BAND, BLOCK // ROW + 1, BAND)):
        for place in range(BAND):
            rows = range(place, size, BAND)
            cells = {row: read(builder, at(tiles, row), BYTES) for row in rows}
            distances = {row: read(builder, at(all_distances, row), BYTES) for row in rows}
            for hop in (4, 8, 16):
                for row in range(place, size - hop, BAND):
                    hops = builder.icmp_signed("!=", builder.and_(distances[row + hop], BYTES(hop)), BYTES(0))
                    cells[row] = builder.select(hops, cells[row + hop], cells[row])
            for row in rows:
                in_use = builder.icmp_signed(">", lengths, BYTES(row))
                codes = builder.and_(cells[row], BYTES(MERGED - 1))
                write(builder, at(result, row), builder.select(in_use, codes, BYTES(0)))
