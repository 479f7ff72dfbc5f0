"""main.c, in Python."""

import numpy as np

import quern

image = np.arange(16, dtype=np.float32).reshape(1, 4, 4, 1)
sums = quern.Conv2d(np.ones((1, 1, 3, 3), np.float32))(image)
print(*(f"{value:.0f}" for value in sums.ravel()))
