"""Files: users' paths, atomic writes, compression, and the native container."""
