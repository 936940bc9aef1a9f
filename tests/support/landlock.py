"""What this kernel's Landlock can do."""

import ctypes

import pytest

ABI = ctypes.CDLL(None).syscall(444, None, 0, 1)
needs_landlock = pytest.mark.skipif(ABI < 2, reason="this kernel has no Landlock")
