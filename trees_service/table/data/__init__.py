"""From columns to what learners see: roles, the target, splits and bins."""
