"""A Q-learning trader, judged on unseen prices and after costs."""
