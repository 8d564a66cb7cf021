"""A process has one library of each name. If ours loaded the system's, conda's packages would find them too old."""

import os
import sys

if os.path.isdir(os.path.join(sys.base_prefix, "conda-meta")):
    import ctypes

    for name in ("libstdc++.so.6", "libgomp.so.1", "libz.so.1", "libzstd.so.1"):
        if os.path.exists(path := os.path.join(sys.base_prefix, "lib", name)):
            ctypes.CDLL(path)
