"""Assembly tasks for Isaac Lab, and tools that tell the truth about the policies trained on them."""
