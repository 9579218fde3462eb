"""The rules of inference. Each takes a goal and a step, and returns premises that imply the goal."""
