"""Scenes with no art, drawn from Python by Multiplane and by pygame-ce."""

import os

# pygame reads these as it is imported. Its greeting would spoil the table.
os.environ.update(PYGAME_HIDE_SUPPORT_PROMPT="1", SDL_VIDEODRIVER="dummy")
