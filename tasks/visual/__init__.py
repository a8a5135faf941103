"""Visual dialogue: finding the photo that someone has in mind."""
