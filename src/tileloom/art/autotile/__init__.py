"""Users' own tilesets: Tiled files and plain sheets become Wang sets, which one matcher draws."""
