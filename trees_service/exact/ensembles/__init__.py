"""Bootstrap samples, bagging and boosting, and their replies."""
