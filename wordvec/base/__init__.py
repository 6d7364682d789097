"""What every layer uses: checks of arguments, extras, the machine's limits, keys and rows."""
