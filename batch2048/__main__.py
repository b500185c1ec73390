"""`python -m batch2048`."""

import os
import sys

if __name__ == "__main__":
    # `-m` puts the working folder first, where a file such as signal.py would hide a library.
    if sys.path[0] == os.getcwd():
        sys.path.append(sys.path.pop(0))

    from batch2048.cli import main

    sys.exit(main())
