"""Two descriptions of one image: its local patterns (LBP) and its edge directions (HOG)."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

SHAPE = (16, 15)
NEIGHBOURS = 4
LBP_BLOCK = (4, 5)
HOG_SETTINGS: dict[str, Any] = {"orientations": 9, "pixels_per_cell": (5, 5), "cells_per_block": (2, 2)}


def lbp(images: ArrayLike) -> np.ndarray:
    """Describe each image by histograms of local binary patterns.

    A pixel's code, 0 to 15, records which of its four neighbours hold at least as much ink as it does.
    Each of 4 × 3 blocks contributes the share of its pixels that have each code.

    Parameters
    ----------
    images : array_like of integers, of shape (n, 16, 15)

    Returns
    -------
    ndarray of shape (192, n)
        Each block's 16 shares add up to 1, so the centred rank is at most 180.
    """
    from skimage.util import view_as_blocks

    blocks = np.array([view_as_blocks(_codes(image), LBP_BLOCK) for image in _stack(images)])
    shares = [(blocks == code).mean(axis=(-2, -1)) for code in range(2**NEIGHBOURS)]
    return np.stack(shares, axis=-1).reshape(len(blocks), -1).T


def hog(images: ArrayLike) -> np.ndarray:
    """Describe each image by histograms of oriented gradients.

    Each of 3 × 3 cells has a histogram of 9 directions, normalised within every block of 2 × 2 cells.

    Parameters
    ----------
    images : array_like of shape (n, 16, 15)

    Returns
    -------
    ndarray of shape (144, n)
    """
    from skimage import feature

    return np.column_stack([feature.hog(image, **HOG_SETTINGS) for image in _stack(images)])


def descriptor_images(image: ArrayLike) -> tuple[np.ndarray, np.ndarray]:
    """Picture what `lbp` and `hog` see in one digit.

    Parameters
    ----------
    image : array_like of integers, of shape (16, 15)

    Returns
    -------
    codes : ndarray of shape (16, 15)
        Each pixel's LBP code, 0 to 15.
    edges : ndarray of shape (16, 15)
        A star in each HOG cell, whose rays are as bright as the edges in their direction are strong.
    """
    from skimage import feature

    image = np.asarray(image)
    if image.shape != SHAPE:
        raise ValueError(f"image has shape {image.shape}, not {SHAPE}. Pass one digit, such as images[0].")
    _, edges = feature.hog(image, visualize=True, **HOG_SETTINGS)
    return _codes(image), edges


def _codes(image: np.ndarray) -> np.ndarray:
    from skimage import feature

    return np.asarray(feature.local_binary_pattern(image, P=NEIGHBOURS, R=1), dtype=int)


def _stack(images: ArrayLike) -> np.ndarray:
    images = np.asarray(images)
    if images.shape[1:] != SHAPE or len(images) == 0:
        raise ValueError(f"images has shape {images.shape}, not (n, 16, 15). For one digit, pass images[:1].")
    return images
