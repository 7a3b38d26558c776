"""Exercises: checks that give feedback, sheets made from masters, and grading.

Notebooks use only `check`. The rest is reached through the ``cca-lesson`` command. Each of the three jobs
can be read alone, from the first module named:

- Mark an answer: `check` finds it with `answers`, and hands it to `causes` (values, with `compare`),
  `functions`, `lines` or `derivations`. Each answers with `feedback`. `sitting` runs an open sheet's checks.
- Make a sheet: `sheets` strips what `masters` has read. An exam gets `previews` in place of checks.
- Grade a class: `gradebook` lists the `downloads`, credits the `hand_ins` to the `roster`, and writes the
  marks and the `summary`. `grading` marks one file, in a `kernel` whose far end is `shell`.
"""

from cca_lesson.classroom import check

__all__ = ["check"]
