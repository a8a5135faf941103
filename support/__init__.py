"""What knows no dialogue: files, formats, settings, swappable parts, sampling and workers."""
