"""How each kind of model is trained. Learners see only bins and targets."""
