"""Goals, the simulated user, the error channel, the judge and the dialogue loop."""
