"""User adaptation by transfer (Carrara, Laroche and Pietquin 2017), independent of any game."""
