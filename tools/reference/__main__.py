"""usage: python3 -m reference PROGRAM markdown|man|bash|zsh|fish"""
import sys

from . import completions, manual_page, markdown
from .program import describe

WRITERS = {"markdown": markdown.write, "man": manual_page.write, "bash": completions.bash,
           "zsh": completions.zsh, "fish": completions.fish}

if len(sys.argv) != 3 or sys.argv[2] not in WRITERS:
    sys.exit(__doc__)
sys.stdout.write(WRITERS[sys.argv[2]](describe(sys.argv[1])))
