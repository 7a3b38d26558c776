// Takes the place of the theme's 1.5 MB script. Its style sheet draws the same icons from a font.
