"""A domain's files, in the layout that PyDial reads too."""
