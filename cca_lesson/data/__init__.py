"""The course's data sets, credited in ``CREDITS.md``, and a reader for your own. Nothing is downloaded."""

from cca_lesson.data.descriptors import descriptor_images, hog, lbp
from cca_lesson.data.economy import macro
from cca_lesson.data.handwriting import Digits, digits
from cca_lesson.data.reading import read_views
from cca_lesson.data.small import clouds, linnerud, worked
from cca_lesson.data.specimens import penguins
from cca_lesson.data.views import Views

__all__ = [
    "Digits",
    "Views",
    "clouds",
    "descriptor_images",
    "digits",
    "hog",
    "lbp",
    "linnerud",
    "macro",
    "penguins",
    "read_views",
    "worked",
]
