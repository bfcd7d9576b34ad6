"""From kinds of ground to pixels: autotiling, tilesets, scenes and drawing."""
