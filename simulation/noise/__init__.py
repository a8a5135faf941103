"""The recognition errors between a simulated user and the tracker."""
