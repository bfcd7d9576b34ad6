"""Draw the manual's pictures again: python docs/make_pictures.py [PAGE...]"""

import sys

from PIL import Image

import figures

figures.IMAGES.mkdir(exist_ok=True)
for page in sys.argv[1:] or figures.pages():
    for name, picture in figures.of(page):
        Image.fromarray(picture).save(figures.IMAGES / f"{name}.png", optimize=True)
        print(name)
