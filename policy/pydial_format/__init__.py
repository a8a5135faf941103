"""Reading the GP policies that PyDial saved."""
