"""How much more each arm is worth than a control."""
