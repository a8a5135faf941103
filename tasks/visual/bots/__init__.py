"""Q-BOT and A-BOT (Das et al. 2017), who talk word by word."""
