"""Making puzzle sets, and grading answers to them."""
