#error Twice calls nothing in this file.
